from lan_memory.edges.cli import main

main()

from lan_memory.cli import main

main()

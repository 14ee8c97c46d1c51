"""The program that DSH starts. Installed adapters know it by this name, so it stays here."""

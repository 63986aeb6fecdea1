from costgrade.cli import main

main()

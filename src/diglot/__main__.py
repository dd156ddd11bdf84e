from diglot.cli.main import main

main()

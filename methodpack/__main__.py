from methodpack.cli.main import main

main()

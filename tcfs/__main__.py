from tcfs.cli import main

main()

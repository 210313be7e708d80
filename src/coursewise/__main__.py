from coursewise.cli import main

main()

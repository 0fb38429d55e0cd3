from asmview.cli import main

main()

from asmview.cli import run

run()

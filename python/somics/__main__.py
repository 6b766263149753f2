from somics.cli import main

main(prog_name="somics")

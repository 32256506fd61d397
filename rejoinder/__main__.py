from rejoinder.cli import main

main(prog_name="rejoinder")

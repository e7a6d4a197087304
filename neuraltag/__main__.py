from neuraltag.cli import main

main()

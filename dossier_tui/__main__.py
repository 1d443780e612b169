from dossier_tui.cli.main import main

main()

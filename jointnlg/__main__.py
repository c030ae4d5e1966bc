from jointnlg.cli import main

main()

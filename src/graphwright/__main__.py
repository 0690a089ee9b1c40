from graphwright._cli import main

main()

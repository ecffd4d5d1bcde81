from phenotree.cli.main import main

raise SystemExit(main())

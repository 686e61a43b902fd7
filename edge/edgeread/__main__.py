from edgeread.cli import main

raise SystemExit(main())

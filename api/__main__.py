from whilom.cli import main

raise SystemExit(main())

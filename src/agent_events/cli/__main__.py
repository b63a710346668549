from agent_events.cli import main

raise SystemExit(main())

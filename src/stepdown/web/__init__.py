"""The workbench's back half. `workbench` answers the page in plain data; only `server` knows HTTP."""

"""One module for each built-in task. docs/tasks.md gives the loophole that each rule closes."""

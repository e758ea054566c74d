description: Find the files that a task applies to, then change each in a worktree of its own and merge it.
report: true
steps:
  find:
    preset: phantom
    task: |
      The task below will be done file by file. List every file that needs it, by its path from the working
      directory. Leave out generated and vendored files, and those that need no change.

      {{input}}
    outputSchema:
      type: object
      required: [files]
      properties:
        files: { type: array, uniqueItems: true, items: { type: string } }
  change:
    preset: anvil
    foreach: steps.find.data.files
    pilot: { items: 3, above: 20 }
    isolation: worktree
    verify: true
    task: |
      Do the task below for one file. Others are doing the same for the other files, so change another file only where
      yours cannot work without it.

      {{input}}

      Do it for this one file: {{item}}

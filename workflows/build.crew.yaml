description: Map the code, plan, implement, then review and fix until the reviewer is content.
report: true
steps:
  recon:
    preset: phantom
    task: |
      Map the code that bears on the task below: the files, how they fit together, the conventions to follow,
      and the commands that build and test them.

      {{input}}
  plan:
    preset: oracle
    needs: [recon]
    task: |
      Plan the task below, so that a builder can follow the plan without asking.

      {{input}}
  build:
    preset: anvil
    needs: [recon, plan]
    verify: true
    task: |
      Carry out the task below. A scout's findings and a plan come after it: follow the plan. Leave your changes
      uncommitted.

      {{input}}
  review:
    preset: inquisitor
    needs: [plan, build]
    loop: { to: build, rounds: 2 }
    task: |
      Review the change that was just made for the task below. Change nothing.
      Report only faults of this change, or parts of the task that it left undone.

      {{input}}

description: Map the code, plan, implement, then review and fix until the reviewer is content.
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
      Plan the task below, so that a builder can follow the plan without asking. Put the whole plan in your reply.

      {{input}}
  build:
    preset: anvil
    needs: [plan]
    task: |
      Carry out the task below by the plan that follows it. Run the project's tests. Leave your changes uncommitted.

      {{input}}
  review:
    preset: inquisitor
    needs: [build]
    loop: { to: build, rounds: 2 }
    task: |
      Review the change that was just made for the task below, and run the project's tests. Change nothing.
      Report only faults of this change, or parts of the task that it left undone.

      {{input}}

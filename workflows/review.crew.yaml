description: Three reviewers examine the current diff at once. Their findings come back as one list, worst first.
input: Nothing more was said about it.
diff: true
steps:
  review:
    preset: inquisitor
    outputSchema: findings
    foreach:
      - { angle: correctness, look: "wrong results, unhandled cases, races, and callers that were not updated" }
      - { angle: safety, look: "injection, leaked secrets, lost data, and input that is trusted unchecked" }
      - { angle: tests, look: "failing or missing tests, tests that cannot fail, and needless complexity" }
    task: |
      Review the change whose diff you were given. Report the faults that it brings in, and not those that were there
      before it. Change nothing.

      Your angle is {{item.angle}}: look for {{item.look}}. Other reviewers cover the rest, and only the one whose
      angle is tests runs the test suite. Give file paths from the repository's root, and the line in the file as
      it is now.

      About the change: {{input}}

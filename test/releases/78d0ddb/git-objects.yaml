0d02bfe372d8452c7d1c801a3edc8f4b76e6795e:
  type: tree
  text: |
    040000 tree 6a7b9dce038e69820607b223ad013d145d60c075	.cline
    100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546	.gitignore
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	a.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	b.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	c.txt
    100644 blob ce013625030ba8dba906f756967f9e9ca394464a	hello.txt
177db9bc53ad96c2caf7056734617474f909b124:
  type: blob
  text: |
    start
    stamped
1fb419725db1198945cb18e323461beb565d51c1:
  type: blob
  text: |
    user
    child
268d9bbdef904137c22cb12a98f4a56773af06d4:
  type: tree
  text: |
    040000 tree 6a7b9dce038e69820607b223ad013d145d60c075	.cline
    100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546	.gitignore
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	a.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	b.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	c.txt
    100644 blob 1fb419725db1198945cb18e323461beb565d51c1	draft.txt
    100644 blob ce013625030ba8dba906f756967f9e9ca394464a	hello.txt
30826441b950704642ba13d92589b16f3e64772a:
  type: commit
  text: |
    tree 64495c5980dee09eca1eb4d2b23196e7f2ab6d8d
    author scratch <scratch@example.invalid> 1798216309 +0000
    committer scratch <scratch@example.invalid> 1798216309 +0000

    untracked files on cline checkpoint
397b4a7624e35fa60563a9c03b1213d93f7b6546:
  type: blob
  text: |
    *.log
3ca8ad20d3e57aae577ac93e3c8d53e6154e2da1:
  type: tree
  text: |
    040000 tree 6a7b9dce038e69820607b223ad013d145d60c075	.cline
    100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546	.gitignore
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	a.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	b.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	c.txt
    100644 blob 4eb8387fedc03b77a4f2dff2851fa9f1bb46deb7	draft.txt
4b825dc642cb6eb9a060e54bf8d69288fbee4904:
  type: tree
  text: ""
4eb8387fedc03b77a4f2dff2851fa9f1bb46deb7:
  type: blob
  text: |
    user
61c4e3dca8ff85a05adc4d5f1c68355feb6dc870:
  type: commit
  text: |
    tree 0d02bfe372d8452c7d1c801a3edc8f4b76e6795e
    parent a969ac47332f9b223d81e229ed9ff5dd76b67d04
    author scratch <scratch@example.invalid> 1798216316 +0000
    committer scratch <scratch@example.invalid> 1798216316 +0000

    Greet
64495c5980dee09eca1eb4d2b23196e7f2ab6d8d:
  type: tree
  text: |
    100644 blob 4eb8387fedc03b77a4f2dff2851fa9f1bb46deb7	draft.txt
6a7b9dce038e69820607b223ad013d145d60c075:
  type: tree
  text: |
    040000 tree 84bad1c6b40c900c3c8e8e47875c9d085c0ce4e6	workflows
84bad1c6b40c900c3c8e8e47875c9d085c0ce4e6:
  type: tree
  text: |
    100644 blob abc93c6c9fe70c42d33a3dcfaa4491556e020003	stamps.crew.yaml
9a4395ed5c9baef95469554b621b2c1eb936f845:
  type: tree
  text: |
    040000 tree 6a7b9dce038e69820607b223ad013d145d60c075	.cline
    100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546	.gitignore
    100644 blob 177db9bc53ad96c2caf7056734617474f909b124	a.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	b.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	c.txt
    100644 blob 4eb8387fedc03b77a4f2dff2851fa9f1bb46deb7	draft.txt
a269bd87707e128ff0e80755444880e412427196:
  type: tree
  text: |
    040000 tree 6a7b9dce038e69820607b223ad013d145d60c075	.cline
    100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546	.gitignore
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	a.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	b.txt
    100644 blob d44e18fb93b7107b5cd1b95d601591d77869a1b6	c.txt
a969ac47332f9b223d81e229ed9ff5dd76b67d04:
  type: commit
  text: |
    tree a269bd87707e128ff0e80755444880e412427196
    parent f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59
    author scratch <scratch@example.invalid> 1798216284 +0000
    committer scratch <scratch@example.invalid> 1798216284 +0000

    Files
abc93c6c9fe70c42d33a3dcfaa4491556e020003:
  type: blob
  text: |
    steps:
      plan:
        task: Plan the stamps.
      stamp:
        preset: anvil
        needs:
          - plan
        foreach:
          - a.txt
          - b.txt
          - c.txt
        concurrency: 1
        isolation: worktree
        task: Stamp {{item}}.
        check: grep stamped {{item}}
      review:
        needs:
          - plan
          - stamp
        task: Review the stamps.
af06a265c0b82289ef195f1bf8578edb6f97e437:
  type: commit
  text: |
    tree a269bd87707e128ff0e80755444880e412427196
    parent a969ac47332f9b223d81e229ed9ff5dd76b67d04
    parent da765b16a3df1d87e37f81e20876fd864be62001
    parent 30826441b950704642ba13d92589b16f3e64772a
    author scratch <scratch@example.invalid> 1798216309 +0000
    committer scratch <scratch@example.invalid> 1798216309 +0000

    cline checkpoint session=1798216303844_4lv72 run=1
ce013625030ba8dba906f756967f9e9ca394464a:
  type: blob
  text: |
    hello
d44e18fb93b7107b5cd1b95d601591d77869a1b6:
  type: blob
  text: |
    start
da765b16a3df1d87e37f81e20876fd864be62001:
  type: commit
  text: |
    tree a269bd87707e128ff0e80755444880e412427196
    parent a969ac47332f9b223d81e229ed9ff5dd76b67d04
    author scratch <scratch@example.invalid> 1798216309 +0000
    committer scratch <scratch@example.invalid> 1798216309 +0000

    index on cline checkpoint
f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59:
  type: commit
  text: |
    tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904
    author scratch <scratch@example.invalid> 1798216274 +0000
    committer scratch <scratch@example.invalid> 1798216274 +0000

    Start

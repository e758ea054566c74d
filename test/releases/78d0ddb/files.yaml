home/.cline/data/plugins/subagents/guard/alive/_conv_1798216308623_nuumvas: '{"pid":93,"callIds":["call_d91fb036776b"]}'
home/.cline/data/plugins/subagents/guard/alive/_crew_776uxt5mkm: '{"pid":93}'
home/.cline/data/plugins/subagents/guard/alive/_crew_7tvw69589x: '{"pid":182}'
home/.cline/data/plugins/subagents/guard/alive/_crew_asm5aydy79: '{"pid":182}'
home/.cline/data/plugins/subagents/guard/alive/_crew_mrrm3m8aux: '{"pid":93}'
home/.cline/data/plugins/subagents/guard/parsed.json: '[{"path":"@ROOT@/home/.cline/data/settings/crew.yaml","version":"2160765 47 1798216284468992445","parsed":{}}]'
home/.cline/data/plugins/subagents/guard/trust.json: '{"@ROOT@/workspace":{"scripts":[],"digests":{".cline/workflows/stamps.crew.yaml":"82ca8a217a907fc373153b87d0252068183b36dedcbabb17b88ffe677370bbeb"},"presets":{}}}'
home/.cline/data/plugins/subagents/handoffs/1798216303844_4lv72/notes/survey.md: Drei größere Dateien.
home/.cline/data/plugins/subagents/hosts/8a0e47ac-c6c9-4e87-919f-bbdb3904f93c: ""
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/.cline/workflows/stamps.crew.yaml: |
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
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/.git: |
  gitdir: @ROOT@/workspace/.git/worktrees/crew-crew_asm5aydy79
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/.gitignore: |
  *.log
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/a.txt: |
  start
  stamped
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/b.txt: |
  start
  stamped
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/c.txt: |
  start
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/draft.txt: |
  user
home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/setup.log: |
  stamped
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/.cline/workflows/stamps.crew.yaml: |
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
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/.git: |
  gitdir: @ROOT@/workspace/.git/worktrees/crew-crew_mrrm3m8aux
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/.gitignore: |
  *.log
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/a.txt: |
  start
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/b.txt: |
  start
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/c.txt: |
  start
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/draft.txt: |
  user
  child
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/hello.txt: |
  hello
home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/setup.log: |
  stamped
home/.cline/data/settings/agents/scribe.md: |
  ---
  tools: [read_files]
  ---
  You are the scribe.
home/.cline/data/settings/crew.yaml: |
  worktrees:
    prepare: echo stamped > setup.log
home/.vscode/extensions/saoudrizwan.claude-dev-4.1.13/dist/extension.js: join(folder, "extensions", "plugin-sandbox-bootstrap.js");
home/.vscode/extensions/saoudrizwan.claude-dev-4.1.13/dist/extensions/cline-crew-receipt.json: |
  {
    "format": 1,
    "runtime": "0.2.2",
    "stagedAt": "2026-12-25T16:31:28.565Z",
    "files": {
      "node_modules/@cline/agents/dist/index.js": "b35e6a0e8b969906ee171ad7b964103bc1e13a62d8ad3c1a1c0f424a3b6afecc",
      "node_modules/@cline/agents/package.json": "b086f155c005b15e13618363ca850f1959edb4bcd38bdbc9aa7f2d5ac01c759f",
      "node_modules/@cline/core/dist/ai-sdk-661d6wmh.js": "3a88f6f3ca437d21bc51809bbe475b7fae1e8d243db69f0f16eabdab992dcad6",
      "node_modules/@cline/core/dist/anthropic-pa8fckre.js": "998805ac187aec26c2c8caa7aea167792f741eb78e6d08df5d0dec38578e58aa",
      "node_modules/@cline/core/dist/bedrock-0r2j598x.js": "91f3b9f121deb0c3b5a36e38a954ea420e5d0416a99ec1c669a4b44019d23e88",
      "node_modules/@cline/core/dist/cline-7741h535.js": "d8a2b380861ee4bb09f594bd209e406f9fe909659f02006a42a92102ea24082d",
      "node_modules/@cline/core/dist/cloud/index.js": "ebc921ca7534e7d44c441d99d042b291c7372e177a38d1a719429b66b495a4a6",
      "node_modules/@cline/core/dist/community-wzq1emvh.js": "a5b7cb427c3e5db1a75adc48ae9d1ce0e7b25ee500fa7af62ec0765b584de91a",
      "node_modules/@cline/core/dist/foundation-models-embedding-model-strategy-SAVQFBF4-t3p1yy13.js": "414e24cee22fde68898c850c0b89a7f8cc1f24fc4355abbf9978ea13a9e629cd",
      "node_modules/@cline/core/dist/foundation-models-language-model-strategy-BPQO66W7-ds5b09gj.js": "ea9779e1864294d3dfcf86c807a3bf6a334c938ed4d2f0d9a046e73651922c69",
      "node_modules/@cline/core/dist/getMachineId-bsd-0dpj4epa.js": "02c56cba104cb66d084faa5de4ccf8b37da2895e9fa604d4eb2bac6bf39f231b",
      "node_modules/@cline/core/dist/getMachineId-bsd-rt14tewz.js": "154626ce95228722f69652524a17068d31832ef3d77c1e3586edb25b27db57eb",
      "node_modules/@cline/core/dist/getMachineId-darwin-4nd63yva.js": "ffbab70332f866b00798a3633bdc04483721cb41b5cf23c1767809b6cf895a1d",
      "node_modules/@cline/core/dist/getMachineId-darwin-svpgjwg3.js": "56128747f87998cc0fe65de0a15297bb24add27a9b92881c65aa765f47c3bf7e",
      "node_modules/@cline/core/dist/getMachineId-linux-qg7ja039.js": "20b3e849549f483b4db4aeb3b7c5f395eb27d973aa9ba8202508c999c1aaa577",
      "node_modules/@cline/core/dist/getMachineId-linux-wm0eppr1.js": "20b3e849549f483b4db4aeb3b7c5f395eb27d973aa9ba8202508c999c1aaa577",
      "node_modules/@cline/core/dist/getMachineId-unsupported-8vdht121.js": "94d1a24fd1054d271d8362f94d9a588f6c71444d6748b544dbcfec276c702f90",
      "node_modules/@cline/core/dist/getMachineId-unsupported-r8wn5s2j.js": "94d1a24fd1054d271d8362f94d9a588f6c71444d6748b544dbcfec276c702f90",
      "node_modules/@cline/core/dist/getMachineId-win-09n35482.js": "7a7c7ee87c253287e4a1c1d6236b8288d0670b85a43b5b2c3b5a7ddc6fb9f37c",
      "node_modules/@cline/core/dist/getMachineId-win-p4pv4dby.js": "bb8e091f4412dec4ca4cdb67ac8d5a68e64e17ec058545cb72c58b0b6195a5fd",
      "node_modules/@cline/core/dist/google-4nr690s2.js": "d71953d0626c9748aa602f6b80c9b25d98c77fc62d7a1ccad703b89d2f7d1257",
      "node_modules/@cline/core/dist/hub/daemon/entry.js": "a4cd2781b0fc1c4459dfeb4f730bffa27aeff006b6ed0294f4670df27122d1dd",
      "node_modules/@cline/core/dist/hub/index.js": "ae1e305bb671c28e841185be9ce1c83a1e53aa31754bdd0621d60e6feba9ed11",
      "node_modules/@cline/core/dist/index-0gkd4zw5.js": "739aa62502565f17445180eac55b146e3d38d73c12b172f3f3d90185d31307bc",
      "node_modules/@cline/core/dist/index-0spghpn8.js": "c132e462cc136b07d37ce63e9842a6a5d7e52f22d3f34da028d98389a592d7ba",
      "node_modules/@cline/core/dist/index-3e1rqs4c.js": "e87cf3db71f107651ca9bb1deb442f3f78eb765b9e29f7e7537b1e189d713a89",
      "node_modules/@cline/core/dist/index-3yfr58dc.js": "72f485b02774502fe27a8ab859d6a4528011f4328f2ae6771ac33fd86640458e",
      "node_modules/@cline/core/dist/index-3zqb55fb.js": "21802abd6f383ececabb77a830d541454c20d4b554bfcd15cb848daba9cd62b6",
      "node_modules/@cline/core/dist/index-4g4b4zjj.js": "7ccef6346604196c74c89006adcaab433520bb8641a64aa5a8fd2fb301b86cc4",
      "node_modules/@cline/core/dist/index-5xxwxay7.js": "791695f0c1246d965eb6995a80bdbd7c005f3ce80e4dc5864a764945e3648436",
      "node_modules/@cline/core/dist/index-60gwretp.js": "cd58afe332ada9ca608e3c53082e6a6d0d6ca2201a17c4f05c20a4ea05560656",
      "node_modules/@cline/core/dist/index-6hz0geny.js": "509b50e97cb496ba94e85f4af0947279ad1ac17e0af5e084bf194b6877751808",
      "node_modules/@cline/core/dist/index-7a91696f.js": "cbb21d91a5ce5c33e1e57bead09ff9fa6e906f42bb881645b6a46db037b6aa82",
      "node_modules/@cline/core/dist/index-7btdgjz0.js": "d84c54a471dcb06ec38943a55fdbd4d7bcd5faecafea3a79ff32135ba7f30133",
      "node_modules/@cline/core/dist/index-958te7t6.js": "af7c16c0b7fad17aef364c6fe63faaec13b3e1aaa83a485fb339d440eaa285ab",
      "node_modules/@cline/core/dist/index-9fq1rj61.js": "e488621e635af5025958daf4a291584e0dadb82e3859ce69941d232011d2d839",
      "node_modules/@cline/core/dist/index-a40n6nb8.js": "16924be8c9c5d52730d6480a373ba853c3a6ed4b09ea129180a2e20fdfb6b150",
      "node_modules/@cline/core/dist/index-ad0ccw18.js": "2f939d1881706b7b11b9c5d970d8f5a2f717743ed62bb6ec206dce6d88d18041",
      "node_modules/@cline/core/dist/index-bkdc44yn.js": "2eb7b67b9d9be2511c0d5669a769d5dbe484f88027a9bd8727ee1a180111bc00",
      "node_modules/@cline/core/dist/index-cf971yjt.js": "5da86a1f4786a68860b9682b740c622f62c24d48759559e809436eb7d4d7ba90",
      "node_modules/@cline/core/dist/index-ctcpw501.js": "6922a3a7f04d25841b0ee512b6a47f51d84f8eea4b338b49d71ff776c94928a6",
      "node_modules/@cline/core/dist/index-cwx3e5f3.js": "7532442fd0c531488ad9e15c245eef8070964931022b221dd62b83ab8d42c8d9",
      "node_modules/@cline/core/dist/index-d2p63rqe.js": "0bb7ddafa0a410e57307da67c05a0fc1d0d8d4cb7c4e6c610a66f072ba79be3c",
      "node_modules/@cline/core/dist/index-dmc6zx6r.js": "994a58c7a3972fff49ab5d2034d8153e29b6cd08dca1d437f4b5550901ab707a",
      "node_modules/@cline/core/dist/index-e1nk07f4.js": "b3c07f49e99d110731b3d41167e76f0f408efa67609e75120228ed9c2b329a70",
      "node_modules/@cline/core/dist/index-e9c0svh6.js": "504fcb42adf098728333f0eec22f9687b7bf17e1151cf91fe9805710efa1b81d",
      "node_modules/@cline/core/dist/index-exdm2xba.js": "aaeae03ae6f30332f6504479a43b38f1667c42f73781992d2acf692b1f296fe5",
      "node_modules/@cline/core/dist/index-f308fjf2.js": "52c701d574579d667663a524f824c383c0f6be04593b6af0e887d426b7f8a684",
      "node_modules/@cline/core/dist/index-g6je3sdw.js": "080261b8b0367fe377950366150be8815a6e3a9559bd65bf3a6f103000282fb4",
      "node_modules/@cline/core/dist/index-gdx0ewct.js": "d23ca0943d74f04aef791552e8ca93961d212587e002e78ebfbfa6345df7777c",
      "node_modules/@cline/core/dist/index-gyejh9gh.js": "f35796b3d235f15de2909268920e48b84513f3d44a6336b93a71e14a162d37a6",
      "node_modules/@cline/core/dist/index-j3tf1755.js": "6958c6ef9a93ad14e750bf3122030dbef51ae4c637c34a4ad460a139ada089af",
      "node_modules/@cline/core/dist/index-k2eve0gd.js": "4929487ea59761a3d2f403f39b46033353250460c9039104f475c8bda3b82848",
      "node_modules/@cline/core/dist/index-k43vwj54.js": "6e1aed2e3b8ef77b9663996bcbd146502a3481c528a451293e48ade23e927d4c",
      "node_modules/@cline/core/dist/index-kc0pme8f.js": "343df5cc8b37c89374f77962035592e6581fac4ab457bf60b031871a479a33c7",
      "node_modules/@cline/core/dist/index-kckeqejj.js": "640f63a4e4eb3909492aa7b244904181e35e7d14c2e06e334ceb7802962641d0",
      "node_modules/@cline/core/dist/index-m1pyx3me.js": "e0ef9792c38f90a117486cabd59b2aedf280ae1afc3cab7de237ed262e2599cc",
      "node_modules/@cline/core/dist/index-pz78n54n.js": "577a22533d417782cfe7192db1ac75b3e2823af423ed656be953ffec153aff2e",
      "node_modules/@cline/core/dist/index-re6hea65.js": "be7099ad9e0b8e3e77239c55494ae05f9073f02bf6a47c36e093569c68a25e6c",
      "node_modules/@cline/core/dist/index-s8p36f07.js": "85caeb3a5e3b9ffcc0a9c983a37129b39dcb70f96e6b503c6ecc47f3a2fc69e7",
      "node_modules/@cline/core/dist/index-smbz5nep.js": "aa5557b134bb959eed511a748d3903ce7341c54613830253b79e0d6ac16da59f",
      "node_modules/@cline/core/dist/index-ssjb0acn.js": "9193331cb8d9e7e89d755417c36e2389e9ac923857a898a368d47efe28441f94",
      "node_modules/@cline/core/dist/index-v4-j3kgvdpx.js": "bc4c5289ee083c495ca50ab12a7df843f4a0c5c0915ee4074d44ad1e4c752788",
      "node_modules/@cline/core/dist/index-vbrxe49m.js": "0e3319b436117ad2175b6acb37d79ac0a4a45c19e3090642ee6ce8316af9d7fb",
      "node_modules/@cline/core/dist/index.js": "9a68265e0a23e744087ff8a5eb4af5e658f29ab37041c65992d0e2c4f7bd18e8",
      "node_modules/@cline/core/dist/jiti-ggwva9kj.js": "7674ec685dfcb5118f7d009626e82fb6379c95398af3a426d63b6ecf3d6cfb29",
      "node_modules/@cline/core/dist/jiti-static-5kg26bhn.js": "6351ffd73c49d9a8c1a5127dbbedbd605772603d9a7c42150c6765b1b1b8402c",
      "node_modules/@cline/core/dist/mistral-9cmy3qg9.js": "f19495569ee6c2b773ffb680975f59a674e75057644468201c84fd9e37e03bc7",
      "node_modules/@cline/core/dist/multipart-parser-680s4wvx.js": "3fb3c9a533690c60561713f2ef0f9d82bf03b9fefa0d225b6355a76debccef06",
      "node_modules/@cline/core/dist/ollama-h4meecqf.js": "a4cf1090c6091b8d61600408217963cec779f3a7ca239e22ffc17b47e895dcdb",
      "node_modules/@cline/core/dist/openai-2vyvt2ts.js": "71020239a0c3b6ed7c6b855628e5b91e2766c437c5445a7caf2bca75b23e93e9",
      "node_modules/@cline/core/dist/openai-compatible-bkwe58k8.js": "847947013b8ad04115b64b60674f9469db36faf9795383635fcf391b832a3b01",
      "node_modules/@cline/core/dist/orchestration-embedding-model-strategy-GT27AFII-5pb2h74b.js": "f14bf4493f656cb8aa26d84ce1a69a874fb18fc7ecb9225d272b4b6c55629d9b",
      "node_modules/@cline/core/dist/orchestration-language-model-strategy-YEQPUCOT-g9zhdnk0.js": "e2caeeb3dab030bdc68f54955ea9f8a9f86fda3ef43ab8a214f7b379c799efdd",
      "node_modules/@cline/core/dist/services/feature-flags/posthog.js": "9f7ae2a099cfaf211c566398c871d32b5ff03a0f9ec707961fb6bccc03ee56ce",
      "node_modules/@cline/core/dist/services/telemetry/index.js": "9a59d3c36aeb0cd5b7f29afe0ac73faffa061ba6c72756f8f3451da674d18ac3",
      "node_modules/@cline/core/dist/token-util-8t67hy1r.js": "17240a7fc5304cfcb1aa5de7fd99f333ce42c0fcf63dd6359263b93cea9fc5b6",
      "node_modules/@cline/core/dist/token-xf9tm08e.js": "3baf8a1069b277744f455733a794454b3a9a4794f8e7fd40284f6dcbc06387af",
      "node_modules/@cline/core/dist/vertex-q8rttbgc.js": "5f58b80499a48c000bd45bafa2c298b487d8441f906be6e14db272ee2ed4f903",
      "node_modules/@cline/core/package.json": "e201742af3b498684601b6820bbc2709dbf5d4ece40f1f1be9994b8f0bc8dc80",
      "node_modules/@cline/llms/dist/index.browser.js": "199a506f01e1ee170eadf8faaf20e355d94cae31de5e12e360ad9a20fd69e43d",
      "node_modules/@cline/llms/dist/index.js": "194b7cedd4b5859e9453210cca43fe7c9cca9f7555cd1dcb44934839495c7523",
      "node_modules/@cline/llms/package.json": "9b03322327962f9cfb23089675f655110fe463a3c4cf92e4717af11d2d05d429",
      "node_modules/@cline/sdk/dist/index.js": "6721a471b5864d4162b29e806a7a67836aec27c760ee4077e9fd210d2b8c33d1",
      "node_modules/@cline/sdk/package.json": "9ceeea85913846af155098a67fa993097d4372eb21d2f86c42b2bd5b13ea7ef3",
      "node_modules/@cline/shared/dist/automation/index.js": "aa783b9fd91efc6629d4e93352f0a66bed406b920e49114b51fa7fc79e34b5de",
      "node_modules/@cline/shared/dist/db/index.js": "e51e2f0d6a57bcdba479540fc7124d7a0340dd070e566151c788b2b422d632cc",
      "node_modules/@cline/shared/dist/index.browser.js": "4e1f31178a1ea451bd83e6897e61f812ac8b0da13b274f1a07898b00e0f6e309",
      "node_modules/@cline/shared/dist/index.js": "8c07a85346e6e07b14a6c8dcce042d97b84a36041d54ad9b14ee920ec75d34a7",
      "node_modules/@cline/shared/dist/node.js": "0f2c33e6105ac33c0f03b2a2e783e1d0b737aaa6d553414f4a11edc4facc1a4d",
      "node_modules/@cline/shared/dist/remote-config/index.js": "3fe9b580d1cd50430657d6edeebc779e1d184b993e944e7600dea616395c79fb",
      "node_modules/@cline/shared/dist/storage/index.js": "1f3346ece79f4179d96ca683e8f691181349e89bf96a5d6c548b58e632ee1596",
      "node_modules/@cline/shared/dist/types/index.js": "f9bee5306b2f31e1acd694d658a02a28465e1876b833292296316b948f7042fd",
      "node_modules/@cline/shared/package.json": "3d63b9a3a7bbe4dc0355e6884ec78f5fc8700736f139bd0051f7ad9231fb2fcf",
      "package.json": "0af4b426573b4a3a128367195d66796a85a1e0ab58f8c453d6ecdd1a08ae76a0",
      "plugin-sandbox-bootstrap.js": "9dd0d0cf06ea5fa2ebb901e2f346af55881756b61343a432533e62a720027f2a"
    }
  }
home/.vscode/extensions/saoudrizwan.claude-dev-4.1.13/package.json: '{"name":"claude-dev","version":"4.1.13","main":"./dist/extension.js"}'
workspace/.cline/workflows/stamps.crew.yaml: |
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
workspace/.git/COMMIT_EDITMSG: |
  Files
workspace/.git/HEAD: |
  ref: refs/heads/main
workspace/.git/config: |
  [core]
  	repositoryformatversion = 0
  	filemode = true
  	bare = false
  	logallrefupdates = true
workspace/.git/crew/linked-crew-crew_asm5aydy79.lock: ""
workspace/.git/crew/linked-crew-crew_mrrm3m8aux.lock: ""
workspace/.git/crew/main.lock: ""
workspace/.git/index:
  index: |
    100644 abc93c6c9fe70c42d33a3dcfaa4491556e020003 0	.cline/workflows/stamps.crew.yaml
    100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0	.gitignore
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	a.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	b.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	c.txt
workspace/.git/logs/HEAD: |
  0000000000000000000000000000000000000000 f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59 scratch <scratch@example.invalid> 1798216274 +0000	commit (initial): Start
  f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59 a969ac47332f9b223d81e229ed9ff5dd76b67d04 scratch <scratch@example.invalid> 1798216284 +0000	commit: Files
workspace/.git/logs/refs/heads/main: |
  0000000000000000000000000000000000000000 f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59 scratch <scratch@example.invalid> 1798216274 +0000	commit (initial): Start
  f2db1cba24f4d88ba7eaf37ab6d706e19c9efb59 a969ac47332f9b223d81e229ed9ff5dd76b67d04 scratch <scratch@example.invalid> 1798216284 +0000	commit: Files
workspace/.git/refs/cline/checkpoints/1798216303844_4lv72/1: |
  af06a265c0b82289ef195f1bf8578edb6f97e437
workspace/.git/refs/crew/crew_asm5aydy79/base: |
  9a4395ed5c9baef95469554b621b2c1eb936f845
workspace/.git/refs/crew/crew_asm5aydy79/head: |
  a969ac47332f9b223d81e229ed9ff5dd76b67d04
workspace/.git/refs/crew/crew_asm5aydy79/index: |
  a269bd87707e128ff0e80755444880e412427196
workspace/.git/refs/crew/crew_mrrm3m8aux/base: |
  3ca8ad20d3e57aae577ac93e3c8d53e6154e2da1
workspace/.git/refs/crew/crew_mrrm3m8aux/head: |
  a969ac47332f9b223d81e229ed9ff5dd76b67d04
workspace/.git/refs/crew/crew_mrrm3m8aux/index: |
  a269bd87707e128ff0e80755444880e412427196
workspace/.git/refs/heads/main: |
  a969ac47332f9b223d81e229ed9ff5dd76b67d04
workspace/.git/worktrees/crew-crew_asm5aydy79/HEAD: |
  a969ac47332f9b223d81e229ed9ff5dd76b67d04
workspace/.git/worktrees/crew-crew_asm5aydy79/commondir: |
  ../..
workspace/.git/worktrees/crew-crew_asm5aydy79/crew-furnished.json: "[]"
workspace/.git/worktrees/crew-crew_asm5aydy79/gitdir: |
  @ROOT@/home/.cline/data/plugins/subagents/worktrees/crew_asm5aydy79/.git
workspace/.git/worktrees/crew-crew_asm5aydy79/index:
  index: |
    100644 abc93c6c9fe70c42d33a3dcfaa4491556e020003 0	.cline/workflows/stamps.crew.yaml
    100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0	.gitignore
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	a.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	b.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	c.txt
workspace/.git/worktrees/crew-crew_mrrm3m8aux/COMMIT_EDITMSG: |
  Greet
workspace/.git/worktrees/crew-crew_mrrm3m8aux/HEAD: |
  61c4e3dca8ff85a05adc4d5f1c68355feb6dc870
workspace/.git/worktrees/crew-crew_mrrm3m8aux/commondir: |
  ../..
workspace/.git/worktrees/crew-crew_mrrm3m8aux/crew-furnished.json: "[]"
workspace/.git/worktrees/crew-crew_mrrm3m8aux/gitdir: |
  @ROOT@/home/.cline/data/plugins/subagents/worktrees/crew_mrrm3m8aux/.git
workspace/.git/worktrees/crew-crew_mrrm3m8aux/index:
  index: |
    100644 abc93c6c9fe70c42d33a3dcfaa4491556e020003 0	.cline/workflows/stamps.crew.yaml
    100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0	.gitignore
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	a.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	b.txt
    100644 d44e18fb93b7107b5cd1b95d601591d77869a1b6 0	c.txt
    100644 ce013625030ba8dba906f756967f9e9ca394464a 0	hello.txt
workspace/.git/worktrees/crew-crew_mrrm3m8aux/logs/HEAD: |
  a969ac47332f9b223d81e229ed9ff5dd76b67d04 61c4e3dca8ff85a05adc4d5f1c68355feb6dc870 scratch <scratch@example.invalid> 1798216316 +0000	commit: Greet
workspace/.gitignore: |
  *.log
workspace/a.txt: |
  start
  stamped
workspace/b.txt: |
  start
workspace/c.txt: |
  start
workspace/draft.txt: |
  user

PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB);
INSERT INTO "blobs" VALUES('52baa851860dc9bc22d4253d36e5b56fa8ee2a26a3deb6002b663f99818e680e',CAST('format = 1
version = "1.0.0"

[settings.wood]
default = "oak"
values = ["oak", "ash"]

[[hooks]]
event = "before-tool"
command = ["sh", "-c", "echo Careful."]
always = true
' AS BLOB));
INSERT INTO "blobs" VALUES('3d70021feb175ac5355083265e582fc8c82984149e4b25fb8a514fc71eb3cad4',CAST('---
name: measure
description: Use when the job calls for measure
---

Step 0.
Step 1.
Step 2.
Step 3.
Step 4.
Step 5.
Step 6.
Step 7.
Step 8.
Step 9.
Step 10.
Step 11.
' AS BLOB));
INSERT INTO "blobs" VALUES('e5c2ae663e81b113db6887ece00d4e8bc7c4f5fdbb6a437606d7f9345e34fe88',CAST('---
name: using-joinery
description: Use when the job calls for using-joinery
---

Sharpen the plane before the first cut.
' AS BLOB));
INSERT INTO "blobs" VALUES('3831736a209b4e99cecf7c5047a38bedd4e919aec57938dfc38733ca8a1f6032',CAST('---
description: Turn joinery on in this workspace
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack joinery)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack joinery`

Follow the text above from here on.
' AS BLOB));
INSERT INTO "blobs" VALUES('fb9275073ad86332d0eb3df15604fc1980bb2e77a0f1485175c4f4464596ad65',CAST('---
description: Stop using joinery unless it is named
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack joinery)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack joinery`

Follow the line above from here on.
' AS BLOB));
INSERT INTO "blobs" VALUES('c838bf7d8a9bbcbe9c4ea8de1c37948f2e48eb18d8fe1865fe442107c909af10',CAST('Mine.
' AS BLOB));
INSERT INTO "blobs" VALUES('977e298941d81010053f38192b8512f79d6d29aa63a166d1c86a8e42cc7bf63a',CAST('{ "model": "x" }
' AS BLOB));
INSERT INTO "blobs" VALUES('e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',CAST('' AS BLOB));
INSERT INTO "blobs" VALUES('051826ca12b3b91d69ee065848dac3d1f8d13c4646e59338c2a97843d01fcda3',CAST('Mine.

<!-- methodpack:joinery:begin -->
Use the joinery skills only when the user names them, in any language: `use joinery`, or `joinery:NAME` for the skill `NAME`.
joinery mode: explicit; wood: oak
<!-- methodpack:joinery:end -->
' AS BLOB));
INSERT INTO "blobs" VALUES('f9df98208711cd50366dc175019c102edec81327e56774f894276f150643084e',CAST('{ "model": "x", "hooks": {"SessionStart": [{"matcher": "startup|clear|compact", "hooks": [{"type": "command", "command": "[ ! -f {root}/home/.local/share/methodpack/hook ] || sh {root}/home/.local/share/methodpack/hook start claude-code user joinery", "timeout": 60}]}], "PreToolUse": [{"hooks": [{"type": "command", "command": "[ ! -f {root}/home/.local/share/methodpack/hook ] || sh {root}/home/.local/share/methodpack/hook before-tool claude-code user joinery", "timeout": 60}]}]} }
' AS BLOB));
INSERT INTO "blobs" VALUES('2e6ff231c503a1e2910fa05a999671951ebf6212ba93faeb7df044f60f089929',CAST('{
  "code": "joinery-dbf447fcd3e2a81d940d50f45d96ced3",
  "content": "49836efb6c98dbaa1ed92bd0df019d4130f9aaa61dda8a495e19a071a10b32df",
  "format": 1,
  "hosts": {
    "claude-code": {
      "block": "slim",
      "entry": "{root}/home/.claude/skills/using-joinery/SKILL.md",
      "gate": true,
      "hooks": {
        "approval": null,
        "borrowers": {
          "COPILOT_PROJECT_DIR": "timestamp",
          "CURSOR_PROJECT_DIR": "cursor_version"
        },
        "context": {
          "hookSpecificOutput": {
            "additionalContext": "{text}",
            "hookEventName": "{event}"
          }
        },
        "deny": {
          "hookSpecificOutput": {
            "hookEventName": "{event}",
            "permissionDecision": "deny",
            "permissionDecisionReason": "{text}"
          }
        },
        "events": {
          "after-tool": {
            "injects": true,
            "matcher": null,
            "name": "PostToolUse",
            "timeout": 0
          },
          "before-tool": {
            "injects": true,
            "matcher": null,
            "name": "PreToolUse",
            "timeout": 0
          },
          "end": {
            "injects": false,
            "matcher": null,
            "name": "SessionEnd",
            "timeout": 0
          },
          "limit": {
            "injects": false,
            "matcher": "rate_limit",
            "name": "StopFailure",
            "timeout": 0
          },
          "prompt": {
            "injects": true,
            "matcher": null,
            "name": "UserPromptSubmit",
            "timeout": 0
          },
          "start": {
            "injects": true,
            "matcher": "startup|clear|compact",
            "name": "SessionStart",
            "timeout": 0
          },
          "status": {
            "injects": false,
            "matcher": null,
            "name": "statusLine",
            "timeout": 0
          },
          "stop": {
            "injects": false,
            "matcher": null,
            "name": "Stop",
            "timeout": 0
          }
        },
        "fields": {},
        "notice": {
          "systemMessage": "{text}"
        },
        "status_line": "{home}/settings.json"
      }
    }
  },
  "index": "Which skill is for what:\n- `measure`: Use when the job calls for measure",
  "pack": "joinery",
  "rendered": {
    "wood": "oak"
  },
  "rules": {
    "; wood: ash": "## joinery\n\nThe joinery method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`joinery:NAME` means the skill `NAME`.",
    "; wood: oak": "## joinery\n\nThe joinery method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`joinery:NAME` means the skill `NAME`."
  },
  "settings": {
    "wood": {
      "default": "oak",
      "values": [
        "oak",
        "ash"
      ]
    }
  },
  "slim": {
    "; wood: ash": "Use the joinery skills only when the user names them, in any language: `use joinery`, or `joinery:NAME` for the skill `NAME`.",
    "; wood: oak": "Use the joinery skills only when the user names them, in any language: `use joinery`, or `joinery:NAME` for the skill `NAME`."
  },
  "strict": false
}
' AS BLOB));
INSERT INTO "blobs" VALUES('b2ebd1acd1f4b95b4046b3d010f51cecfecd18df66b850caff271b6ce9f5c3b5',CAST('<!-- methodpack:joinery:begin -->
## joinery

The joinery method pack is active. Before you start on a task, check whether one of its skills fits;
if so, read that skill and follow it. What the user asks for comes before any skill.

`joinery:NAME` means the skill `NAME`.

Which skill is for what:
- `measure`: Use when the job calls for measure

Start with the skill `using-joinery`, unless its text is already in this conversation.

joinery mode: auto; wood: oak
<!-- methodpack:joinery:end -->
' AS BLOB));
INSERT INTO "blobs" VALUES('2ea100a392924afa186578cb01a30f52158cc14049d2e09f085310e823c54a83',CAST('{
  "hooks": {
    "SessionStart": [
      {
        "matcher": "startup|clear|compact",
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" ] || sh \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" start claude-code project joinery",
            "timeout": 60
          }
        ]
      }
    ],
    "PreToolUse": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" ] || sh \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" before-tool claude-code project joinery",
            "timeout": 60
          }
        ]
      }
    ]
  }
}
' AS BLOB));
INSERT INTO "blobs" VALUES('5ba40994c8cbc421285cd6e1dd30da804bc89284e7b4bc0ddf8b21b9c40e9366',CAST('{
  "code": "joinery-dbf447fcd3e2a81d940d50f45d96ced3",
  "content": "34de21d36b0bce40c7225a8f6bb01c77218d9809a159875ee289efd297865dc8",
  "format": 1,
  "hosts": {
    "claude-code": {
      "block": "full",
      "entry": ".claude/skills/using-joinery/SKILL.md",
      "gate": true,
      "hooks": {
        "approval": null,
        "borrowers": {
          "COPILOT_PROJECT_DIR": "timestamp",
          "CURSOR_PROJECT_DIR": "cursor_version"
        },
        "context": {
          "hookSpecificOutput": {
            "additionalContext": "{text}",
            "hookEventName": "{event}"
          }
        },
        "deny": {
          "hookSpecificOutput": {
            "hookEventName": "{event}",
            "permissionDecision": "deny",
            "permissionDecisionReason": "{text}"
          }
        },
        "events": {
          "after-tool": {
            "injects": true,
            "matcher": null,
            "name": "PostToolUse",
            "timeout": 0
          },
          "before-tool": {
            "injects": true,
            "matcher": null,
            "name": "PreToolUse",
            "timeout": 0
          },
          "end": {
            "injects": false,
            "matcher": null,
            "name": "SessionEnd",
            "timeout": 0
          },
          "limit": {
            "injects": false,
            "matcher": "rate_limit",
            "name": "StopFailure",
            "timeout": 0
          },
          "prompt": {
            "injects": true,
            "matcher": null,
            "name": "UserPromptSubmit",
            "timeout": 0
          },
          "start": {
            "injects": true,
            "matcher": "startup|clear|compact",
            "name": "SessionStart",
            "timeout": 0
          },
          "status": {
            "injects": false,
            "matcher": null,
            "name": "statusLine",
            "timeout": 0
          },
          "stop": {
            "injects": false,
            "matcher": null,
            "name": "Stop",
            "timeout": 0
          }
        },
        "fields": {},
        "notice": {
          "systemMessage": "{text}"
        },
        "status_line": "{home}/settings.json"
      }
    }
  },
  "index": "Which skill is for what:\n- `measure`: Use when the job calls for measure",
  "pack": "joinery",
  "rendered": {
    "wood": "oak"
  },
  "rules": {
    "; wood: ash": "## joinery\n\nThe joinery method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`joinery:NAME` means the skill `NAME`.",
    "; wood: oak": "## joinery\n\nThe joinery method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`joinery:NAME` means the skill `NAME`."
  },
  "settings": {
    "wood": {
      "default": "oak",
      "values": [
        "oak",
        "ash"
      ]
    }
  },
  "slim": {
    "; wood: ash": "Use the joinery skills only when the user names them, in any language: `use joinery`, or `joinery:NAME` for the skill `NAME`.",
    "; wood: oak": "Use the joinery skills only when the user names them, in any language: `use joinery`, or `joinery:NAME` for the skill `NAME`."
  },
  "strict": false
}
' AS BLOB));
INSERT INTO "blobs" VALUES('0f15ce82298f79280390f6453faf9c30ddf22c2ee109d495adc4098b9d9dc08e',CAST('{"format": 1, "packs": null, "label": "review"}' AS BLOB));
CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, home TEXT, command TEXT, state TEXT, steps BLOB
    );
INSERT INTO "changes" VALUES(3,1.79820636992004609109e+09,'{root}/home','methodpack attach review','done',CAST('[["{root}/home/.local/state/methodpack/activation",null,["e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",16832]],["{root}/home/.local/state/methodpack/activation/{key}.on",null,["0f15ce82298f79280390f6453faf9c30ddf22c2ee109d495adc4098b9d9dc08e",33152]]]' AS BLOB));
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',3);
COMMIT;

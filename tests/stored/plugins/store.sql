PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB);
CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, home TEXT, command TEXT, state TEXT, steps BLOB
    );
INSERT INTO blobs VALUES('01c20c2b7c000aa51b6f5d9d443dfaf697df350611775b19356254abd014c880',CAST('---
description: Turn kiln on in this workspace
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack kiln)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack kiln`

Follow the text above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('118af62491caa1583d6a6dc9b5262f487a585d7bc6c10afb073b628d35d526b5',CAST('{ "model": "x", "hooks": {"SessionStart": [{"matcher": "startup|clear|compact", "hooks": [{"type": "command", "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook start claude-code user fan", "timeout": 60}]}, {"matcher": "startup|clear|compact", "hooks": [{"type": "command", "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook start claude-code user kiln", "timeout": 60}]}], "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook news claude-code user fan", "timeout": 60}]}, {"hooks": [{"type": "command", "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook news claude-code user kiln", "timeout": 60}]}]} }
' AS BLOB));
INSERT INTO blobs VALUES('1428ded4c7604292320337698867ae5196f454978c00498cc9bebd6673474682',CAST('{
  "enabledPlugins": {
    "fan@skills-dir": false
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('19e88bb7449b1c279db77e1e4a6bda962440db90502e586f41303e1a283bd248',CAST('{
  "hooks": {
    "PreToolUse": [
      {
        "matcher": "Bash",
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" ] || sh \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" run claude-code project saw PreToolUse b93ca8796edf"
          }
        ]
      }
    ]
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('215c4de6d5e13ececbf61daf21231660d9fa519473f41598d7f002cf5fad1b86',CAST('---
name: blow
description: Use when the job calls for blow
---

Gently.
' AS BLOB));
INSERT INTO blobs VALUES('221b14722600b86cf259d4f5f9d5ee1706ebfdbf57c1063da6baa65532327d13',CAST('{"name": "fan", "version": "1.0.0"}
' AS BLOB));
INSERT INTO blobs VALUES('2252e4bfdda23cc8d917a42617f67f63fc9178f56122d35428d19289699108d4',CAST('{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh\""}]}]}}
' AS BLOB));
INSERT INTO blobs VALUES('25280a47ea725fd660bc0b1131e83e1ff8139fc5ca3b82f77b6540ffd14efd0e',CAST('{
  "name": "fan",
  "version": "1.0.0"
}
' AS BLOB));
INSERT INTO blobs VALUES('2dce7c393724e043445248ee6056232fc23fa03ca82693e140f59503af08ebec',CAST('{
  "code": "saw-8ab11b88892a918ffdd504d318800f45",
  "content": "436e9fda38dc710e9b55cb927e545d5169ede7f35cb634de2bae46b247b5217f",
  "files": [
    "33b959474708ffa8",
    "ad48ce0a61194c81"
  ],
  "format": 1,
  "hosts": {
    "claude-code": {
      "block": "full",
      "dialect": {
        "fields": {},
        "inputs": {},
        "last_answer": null,
        "mcp": "mcp__{server}__{tool}",
        "patches": {},
        "prompt_after": "",
        "replies": {
          "ask": {
            "events": [
              "before-tool"
            ],
            "shape": {
              "hookSpecificOutput": {
                "hookEventName": "{event}",
                "permissionDecision": "ask",
                "permissionDecisionReason": "{text}"
              }
            }
          },
          "halt": {
            "events": [
              "prompt",
              "before-tool",
              "after-tool",
              "stop"
            ],
            "shape": {
              "continue": false,
              "stopReason": "{text}"
            }
          }
        },
        "servers": {},
        "tools": {}
      },
      "entry": "",
      "gate": true,
      "hooks": {
        "approval": null,
        "borrowers": {
          "COPILOT_PROJECT_DIR": "timestamp",
          "CURSOR_PROJECT_DIR": "cursor_version",
          "GROK_HOOK_EVENT": "hookEventName"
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
      },
      "index": false,
      "news": {
        "at_start": true,
        "bootstrapped": false,
        "lasts": true
      }
    }
  },
  "index": "Which skill is for what:\n- `rip`: Use when the job calls for rip",
  "marks": [
    "55ac3d22bd9d7c09",
    "6100a6a011e0e4b9",
    "db7b4bc5b5e6fd9f"
  ],
  "outline": {
    "events": [
      "PreToolUse"
    ],
    "plugin": true
  },
  "pack": "saw",
  "plugin": {
    "bootstrapped": [],
    "entry": "",
    "native": [
      "claude-code"
    ],
    "root": "0ea245ab7518"
  },
  "rendered": {},
  "rules": {
    "": "## saw\n\nThe saw method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`saw:NAME` and `NAME` are the same skill; call it as your list has it."
  },
  "settings": {},
  "skills": {
    "rip": [
      "bfa02cefd500600b"
    ]
  },
  "slim": {
    "": "Use the saw skills only when the user names them, in any language: `use saw`, or `saw:NAME` for the skill `NAME`."
  },
  "strict": false
}
' AS BLOB));
INSERT INTO blobs VALUES('35fbd789b7994440a872a0b14de4714d500b83b48e8b4fa09415a659c60118d5',CAST('description = "Fire a load"
prompt = """
Step 0.
Step 1.
Step 2.
Step 3.
Step 4.
Step 5.
Step 6.
Step 7."""
' AS BLOB));
INSERT INTO blobs VALUES('3700602f01af9db732820903eeab91f6ef5deac7128e8818357af6d5fdaac05f',CAST('---
description: Fire a load
---

Step 0.
Step 1.
Step 2.
Step 3.
Step 4.
Step 5.
Step 6.
Step 7.
' AS BLOB));
INSERT INTO blobs VALUES('3a670cf88e6f6757dd81b00e3e8df244b3438954e09e4b11f0839dd63aec6b5d',CAST('{"name": "kiln", "version": "1.0.0", "dependencies": ["fan"]}
' AS BLOB));
INSERT INTO blobs VALUES('4e98fbb46da7a854dc9249b85863cfb524341bf3806ff259d8a1784b344de544',CAST('echo ''{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Mind the blade."}}''
' AS BLOB));
INSERT INTO blobs VALUES('50fc68f9f967b398ce4edaedc22e4aba10f9b8cee279f4b0b1b709b83d0b77e4',CAST('{"name": "saw", "version": "1.0.0"}
' AS BLOB));
INSERT INTO blobs VALUES('54572b667c492673152310b0502350bd4ddab8730f3fb7bbcb0ea1c61f049657',CAST('{
  "skills": {
    "disabled": [
      "blow"
    ]
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('5eccd964d9bc33bb4633636a548a24b21ca695aa1fbd9bcf1c90a06fe3765665',CAST('---
description: Turn saw on in this workspace
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack saw)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack saw`

Follow the text above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('63eac6f9f503fd0f5f93d7fa714a6f0d6fe1610cd9e3ae7ee6c1b5da20bf1a1b',CAST('---
description: Stop using fan unless it is named
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack fan)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack fan`

Follow the line above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('64e76ebd3ef5ee1069e8d0d908f30482cff6e1b21d29faa5422ed07018d51f9e',CAST('---
description: Stop using kiln unless it is named
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack kiln)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack kiln`

Follow the line above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('6e4007f40a65e1b5593fb91c299d52dfec81e6924c5dc7fe509e4c34982f7bf5',CAST('{
  "code": "kiln-15f504811fa00af1f92b4b2af4d95668",
  "content": "abcba9c9f3afeef837c199785c8388d712be07904d2a2698e4c93802b2c52070",
  "files": [
    "327aa430af59647e",
    "3a00efa21fff1a9f",
    "91f38379f67238fc",
    "df352bd6fda5bbbf"
  ],
  "format": 1,
  "hosts": {
    "claude-code": {
      "block": "slim",
      "dialect": {
        "fields": {},
        "inputs": {},
        "last_answer": null,
        "mcp": "mcp__{server}__{tool}",
        "patches": {},
        "prompt_after": "",
        "replies": {
          "ask": {
            "events": [
              "before-tool"
            ],
            "shape": {
              "hookSpecificOutput": {
                "hookEventName": "{event}",
                "permissionDecision": "ask",
                "permissionDecisionReason": "{text}"
              }
            }
          },
          "halt": {
            "events": [
              "prompt",
              "before-tool",
              "after-tool",
              "stop"
            ],
            "shape": {
              "continue": false,
              "stopReason": "{text}"
            }
          }
        },
        "servers": {
          "kiln-depot": "plugin_kiln_depot"
        },
        "tools": {}
      },
      "entry": "{root}/home/.claude/skills/kiln/skills/using-kiln/SKILL.md",
      "gate": true,
      "hooks": {
        "approval": null,
        "borrowers": {
          "COPILOT_PROJECT_DIR": "timestamp",
          "CURSOR_PROJECT_DIR": "cursor_version",
          "GROK_HOOK_EVENT": "hookEventName"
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
      },
      "index": false,
      "news": {
        "at_start": true,
        "bootstrapped": false,
        "lasts": true
      }
    },
    "gemini": {
      "block": "slim",
      "dialect": {
        "fields": {
          "last_assistant_message": "prompt_response",
          "tool_response": "tool_response.llmContent"
        },
        "inputs": {
          "Agent": {
            "agent_name": "subagent_type"
          },
          "Edit": {
            "allow_multiple": "replace_all"
          },
          "Glob": {
            "dir_path": "path"
          },
          "Grep": {
            "dir_path": "path",
            "include_pattern": "glob"
          },
          "Skill": {
            "name": "skill"
          }
        },
        "last_answer": null,
        "mcp": "mcp_{server}_{tool}",
        "patches": {},
        "prompt_after": "</hook_context>\n\n",
        "replies": {
          "block": {
            "events": [
              "prompt",
              "stop"
            ],
            "shape": {
              "decision": "block",
              "reason": "{text}"
            }
          },
          "halt": {
            "events": [
              "prompt",
              "before-tool",
              "after-tool",
              "stop"
            ],
            "shape": {
              "continue": false,
              "stopReason": "{text}"
            }
          }
        },
        "servers": {
          "kiln-depot": "plugin_kiln_depot"
        },
        "tools": {
          "activate_skill": "Skill",
          "glob": "Glob",
          "google_web_search": "WebSearch",
          "grep_search": "Grep",
          "invoke_agent": "Agent",
          "read_file": "Read",
          "replace": "Edit",
          "run_shell_command": "Bash",
          "web_fetch": "WebFetch",
          "write_file": "Write",
          "write_todos": "TodoWrite"
        }
      },
      "entry": "{root}/home/.gemini/skills/using-kiln/SKILL.md",
      "gate": false,
      "hooks": {
        "approval": null,
        "borrowers": {},
        "context": {
          "hookSpecificOutput": {
            "additionalContext": "{text}",
            "hookEventName": "{event}"
          }
        },
        "deny": {
          "decision": "deny",
          "reason": "{text}"
        },
        "events": {
          "Notification": {
            "injects": false,
            "matcher": null,
            "name": "Notification",
            "timeout": 0
          },
          "after-tool": {
            "injects": true,
            "matcher": null,
            "name": "AfterTool",
            "timeout": 0
          },
          "before-tool": {
            "injects": false,
            "matcher": null,
            "name": "BeforeTool",
            "timeout": 0
          },
          "end": {
            "injects": false,
            "matcher": null,
            "name": "SessionEnd",
            "timeout": 0
          },
          "prompt": {
            "injects": true,
            "matcher": null,
            "name": "BeforeAgent",
            "timeout": 0
          },
          "start": {
            "injects": true,
            "matcher": null,
            "name": "SessionStart",
            "timeout": 0
          },
          "stop": {
            "injects": false,
            "matcher": null,
            "name": "AfterAgent",
            "timeout": 0
          }
        },
        "fields": {},
        "notice": {
          "systemMessage": "{text}"
        },
        "status_line": ""
      },
      "index": false,
      "news": {
        "at_start": false,
        "bootstrapped": false,
        "lasts": true
      }
    }
  },
  "index": "",
  "marks": [
    "5c09994a739fa78e",
    "62d6ef046eee5bde",
    "76aa8d8523aefdaf",
    "7a39dc1f3285d560",
    "96472da33f0bdffa",
    "98203dd23de183ff",
    "de11786abcf98cd4"
  ],
  "outline": {
    "components": [
      "commands/fire",
      "subagents/stoker"
    ],
    "events": [
      "PreToolUse"
    ],
    "plugin": true,
    "remote": [
      "kiln-depot"
    ]
  },
  "pack": "kiln",
  "plugin": {
    "bootstrapped": [
      "claude-code",
      "gemini"
    ],
    "entry": "skills/using-kiln/SKILL.md",
    "native": [
      "claude-code"
    ],
    "root": "ff47c397f8e1"
  },
  "rendered": {},
  "rules": {
    "": "## kiln\n\nThe kiln method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`kiln:NAME` and `NAME` are the same skill; call it as your list has it."
  },
  "settings": {},
  "skills": {
    "using-kiln": [
      "027295533213ee4d"
    ]
  },
  "slim": {
    "": "Use the kiln skills only when the user names them, in any language: `use kiln`, or `kiln:NAME` for the skill `NAME`."
  },
  "strict": false
}
' AS BLOB));
INSERT INTO blobs VALUES('70b02c638a274bbff71ca786f30ee2958c8b1ec18ef8993b812c4e87282ea5d0',CAST('{
  "hooks": {
    "SessionStart": [
      {
        "matcher": "startup|clear|compact",
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" ] || sh \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" start claude-code project saw",
            "timeout": 60
          }
        ]
      }
    ],
    "UserPromptSubmit": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" ] || sh \"${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook\" news claude-code project saw",
            "timeout": 60
          }
        ]
      }
    ]
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('775b1f62f9b76a80369a7de36d9ca2447ebd17dc7679c23ddd67de254cedb5aa',CAST('{
  "name": "kiln",
  "version": "1.0.0"
}
' AS BLOB));
INSERT INTO blobs VALUES('7bb3d0e03085a29a4b7dedb96642d8f42fa0174cef92bdd760f72205fa18a7fe',CAST('---
name: using-kiln
description: Use when the job calls for using-kiln
---

Sharpen the plane before the first cut.
' AS BLOB));
INSERT INTO blobs VALUES('8affa0bfbe585f503bd018ed07164a1e8812884c6a0fbc95f24c2146b1248d89',CAST('---
name: rip
description: Use when the job calls for rip
---

Along the grain.
' AS BLOB));
INSERT INTO blobs VALUES('977e298941d81010053f38192b8512f79d6d29aa63a166d1c86a8e42cc7bf63a',CAST('{ "model": "x" }
' AS BLOB));
INSERT INTO blobs VALUES('9f9feebe1fcf75a5d5cfba861ce61b5362cd51a252b42c680476193f17033c23',CAST('{"name": "stall", "plugins": [{"name": "kiln", "source": "./kiln"}, {"name": "fan", "source": "./fan"}]}
' AS BLOB));
INSERT INTO blobs VALUES('a7326cfc5890ed7a083f1b5ebc201601f2e4e3e3ad47a88a559b8479c3408ae2',CAST('---
name: stoker
description: Keeps the fire
tools: Read
---

Stoke it.
' AS BLOB));
INSERT INTO blobs VALUES('ac8627a813a41882e910382b34d854f8f516e373cdb23b5d04ee1bd77e12410c',CAST('---
description: Stop using saw unless it is named
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack saw)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli detach --pack saw`

Follow the line above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('ac95ce7ff61476198cf6d1b88a858a0af50b4566d93de72ad8efad07333d117f',CAST('{
  "code": "",
  "content": "024cd0c82b2174d3a25282364195119a53d8c05b060e89ce6331275cc611b828",
  "files": [
    "176fa64fbc84cda1",
    "59bbff7a0973be2f"
  ],
  "format": 1,
  "hosts": {
    "claude-code": {
      "block": "slim",
      "entry": "",
      "gate": true,
      "hooks": {
        "approval": null,
        "borrowers": {
          "COPILOT_PROJECT_DIR": "timestamp",
          "CURSOR_PROJECT_DIR": "cursor_version",
          "GROK_HOOK_EVENT": "hookEventName"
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
      },
      "index": false,
      "news": {
        "at_start": true,
        "bootstrapped": false,
        "lasts": true
      }
    },
    "gemini": {
      "block": "slim",
      "entry": "",
      "gate": false,
      "hooks": {
        "approval": null,
        "borrowers": {},
        "context": {
          "hookSpecificOutput": {
            "additionalContext": "{text}",
            "hookEventName": "{event}"
          }
        },
        "deny": {
          "decision": "deny",
          "reason": "{text}"
        },
        "events": {
          "after-tool": {
            "injects": true,
            "matcher": null,
            "name": "AfterTool",
            "timeout": 0
          },
          "before-tool": {
            "injects": false,
            "matcher": null,
            "name": "BeforeTool",
            "timeout": 0
          },
          "end": {
            "injects": false,
            "matcher": null,
            "name": "SessionEnd",
            "timeout": 0
          },
          "prompt": {
            "injects": true,
            "matcher": null,
            "name": "BeforeAgent",
            "timeout": 0
          },
          "start": {
            "injects": true,
            "matcher": null,
            "name": "SessionStart",
            "timeout": 0
          },
          "stop": {
            "injects": false,
            "matcher": null,
            "name": "AfterAgent",
            "timeout": 0
          }
        },
        "fields": {},
        "notice": {
          "systemMessage": "{text}"
        },
        "status_line": ""
      },
      "index": false,
      "news": {
        "at_start": false,
        "bootstrapped": false,
        "lasts": true
      }
    }
  },
  "index": "Which skill is for what:\n- `blow`: Use when the job calls for blow",
  "marks": [
    "211d45ad6df96dc5",
    "2c0fa4b16eb09fc4",
    "8dccf79fbfca3a14",
    "8f7e86939bb256b3",
    "fc45f1d4c3b797a5"
  ],
  "outline": {
    "plugin": true
  },
  "pack": "fan",
  "rendered": {},
  "rules": {
    "": "## fan\n\nThe fan method pack is active. Before you start on a task, check whether one of its skills fits;\nif so, read that skill and follow it. What the user asks for comes before any skill.\n\n`fan:NAME` and `NAME` are the same skill; call it as your list has it."
  },
  "settings": {},
  "skills": {
    "blow": [
      "92f95562f2a02a3a"
    ]
  },
  "slim": {
    "": "Use the fan skills only when the user names them, in any language: `use fan`, or `fan:NAME` for the skill `NAME`."
  },
  "strict": false
}
' AS BLOB));
INSERT INTO blobs VALUES('b283bcaac2a45d072fde5a8cda1a7ac1da3d03f944d0a15fab02383a85f39d96',CAST('{
  "hooks": {
    "SessionStart": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook start gemini user fan",
            "timeout": 60000
          }
        ]
      },
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook start gemini user kiln",
            "timeout": 60000
          }
        ]
      }
    ],
    "BeforeAgent": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook news gemini user fan",
            "timeout": 60000
          }
        ]
      },
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook news gemini user kiln",
            "timeout": 60000
          }
        ]
      }
    ],
    "BeforeTool": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook before-tool gemini user kiln",
            "timeout": 60000
          }
        ]
      }
    ]
  },
  "mcpServers": {
    "kiln-depot": {
      "type": "http",
      "url": "http://127.0.0.1:9/mcp"
    }
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('b95710dce1b657e7023f9671238a0c5d95169133f7912d2666212385116152da',CAST('Mine.

<!-- methodpack:fan:begin -->
Use the fan skills only when the user names them, in any language: `use fan`, or `fan:NAME` for the skill `NAME`.
fan mode: explicit
<!-- methodpack:fan:end -->

<!-- methodpack:kiln:begin -->
Use the kiln skills only when the user names them, in any language: `use kiln`, or `kiln:NAME` for the skill `NAME`.
kiln mode: explicit
<!-- methodpack:kiln:end -->
' AS BLOB));
INSERT INTO blobs VALUES('c64f879b4e6953ec5f77629193838d50a2531fe38aa91b03dc177a979d38f4dd',CAST('{
  "name": "saw",
  "version": "1.0.0"
}
' AS BLOB));
INSERT INTO blobs VALUES('c838bf7d8a9bbcbe9c4ea8de1c37948f2e48eb18d8fe1865fe442107c909af10',CAST('Mine.
' AS BLOB));
INSERT INTO blobs VALUES('d4b834b7f9b23e2a6321253c15d5aa95c7989e517c0a3b508153590ef998040e',CAST('echo ''{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "The kiln is hot."}}''
' AS BLOB));
INSERT INTO blobs VALUES('d82c4e9a790a7f19ddae739b4bb0bd794bb7842b66e9355026301b1769434135',CAST('{
  "mcpServers": {
    "depot": {
      "type": "http",
      "url": "http://127.0.0.1:9/mcp"
    }
  }
}
' AS BLOB));
INSERT INTO blobs VALUES('d9bf72c544847a784f0036f8020597f37cf0a478f6567928354418406c4682ac',CAST('<!-- methodpack:saw:begin -->
## saw

The saw method pack is active. Before you start on a task, check whether one of its skills fits;
if so, read that skill and follow it. What the user asks for comes before any skill.

`saw:NAME` and `NAME` are the same skill; call it as your list has it.

saw mode: auto
<!-- methodpack:saw:end -->
' AS BLOB));
INSERT INTO blobs VALUES('deae3725e977ce4d0c9d7bc360944a835a03471961c6c6c3b6134af13ece89cb',CAST('---
name: "kiln-stoker"
description: "Keeps the fire"
tools: ["read_file"]
---

Stoke it.
' AS BLOB));
INSERT INTO blobs VALUES('ef45e0a3aa02c545a7652d6f63788b92ea7d6d174ac781990db9f306be795dc3',CAST('<!-- methodpack:fan:begin -->
Use the fan skills only when the user names them, in any language: `use fan`, or `fan:NAME` for the skill `NAME`.
fan mode: explicit
<!-- methodpack:fan:end -->

<!-- methodpack:kiln:begin -->
Use the kiln skills only when the user names them, in any language: `use kiln`, or `kiln:NAME` for the skill `NAME`.
kiln mode: explicit
<!-- methodpack:kiln:end -->
' AS BLOB));
INSERT INTO blobs VALUES('f0c2b9e6ebec1eb23dbcb96b11ce6f875a06f25333c230eb1d3d4b4656a84d1c',CAST('---
description: Turn fan on in this workspace
allowed-tools: ''Bash(sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack fan)''
disable-model-invocation: true
---
!`sh "${XDG_DATA_HOME:-$HOME/.local/share}/methodpack/hook" cli attach --pack fan`

Follow the text above from here on.
' AS BLOB));
INSERT INTO blobs VALUES('fa9053b84a8445e3f4dc3e77e7b7fc3d894e40ad51d7adef2336c1cbfe8b7ca2',CAST('{"depot": {"type": "http", "url": "http://127.0.0.1:9/mcp"}}
' AS BLOB));
INSERT INTO blobs VALUES('fea3e8327ce3933f6f0c4716480044f3e198e931a6949f141ff985f6cc115a90',CAST('{
  "hooks": {
    "PreToolUse": [
      {
        "matcher": "Bash",
        "hooks": [
          {
            "type": "command",
            "command": "[ ! -f ~/.local/share/methodpack/hook ] || sh ~/.local/share/methodpack/hook run claude-code user kiln PreToolUse b93ca8796edf"
          }
        ]
      }
    ]
  }
}
' AS BLOB));
COMMIT;

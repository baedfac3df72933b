BEGIN TRANSACTION;
CREATE TABLE facts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
    expires REAL NOT NULL, withdrawn INTEGER NOT NULL, outgoing INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (kind, id)
);
INSERT INTO "facts" VALUES(3,'Teammate','f448b7b5ee5f','sample',2.11364389945346975332e+09,0,0,'{"id":"f448b7b5ee5f","project":"sample","person":"priya","time":1798283899.4534698,"version":1798283899453,"withdrawn":false,"key":"ed25519:9be73741bd51d1433e5a33060821177a607ae59e3dc28e3af33b4f5684c654bd","remote":true}');
INSERT INTO "facts" VALUES(7,'Teammate','e3ef664d7a3a','sample',2.11364389949182438855e+09,0,0,'{"id":"e3ef664d7a3a","project":"sample","person":"omar","time":1798283899.4918244,"version":1798283899491,"withdrawn":false,"key":"ed25519:19aee3fd04c64538ea01118971a944262e06093c42146b6c57922eb7361645ec","remote":true}');
INSERT INTO "facts" VALUES(14,'TeamDecision','ae34f914','sample',1.82981989957784795756e+09,0,1,'{"id":"ae34f914","text":"Amounts are whole cents","topic":"","area":"","supersedes":"","time":1798283899.577848,"folder":"shop","project":"sample","repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","branch":"main","person":"priya","conversation":"","name":"","version":1798283899578}');
INSERT INTO "facts" VALUES(20,'TeamMessage','0f3a3bc6','sample',1.79888869960917449001e+09,0,1,'{"id":"0f3a3bc6","text":"Keep the status field","kind":"fyi","ref":"","to":"omar","to_conversation":"","to_name":"","time":1798283899.6091745,"folder":"shop","project":"sample","repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","branch":"main","person":"priya","conversation":"","name":"","version":1798283899609}');
INSERT INTO "facts" VALUES(26,'QueuedTask','1e58d299','sample',1.82981989964590764045e+09,0,1,'{"id":"1e58d299","title":"Show the currency","priority":3,"to":"","to_conversation":"","to_name":"","time":1798283899.6459076,"folder":"shop","project":"sample","repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","branch":"main","person":"priya","conversation":"","name":"","version":1798283899646}');
INSERT INTO "facts" VALUES(33,'TaskTake','93e77592aa53c3a8','sample',1.8298198996776640416e+09,0,1,'{"id":"93e77592aa53c3a8","task":"1e58d299","number":1,"steps":[],"time":1798283899.677664,"folder":"shop","project":"sample","repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","branch":"main","person":"priya","conversation":"","name":"","version":1798283899686}');
INSERT INTO "facts" VALUES(37,'SharedUsage','8633b2cd','sample',1.80605989969539642335e+09,0,0,'{"id":"8633b2cd","project":"sample","person":"omar","time":1798283899.6953964,"version":1,"withdrawn":false,"day":"2026-12-26","host":"","conversation":"","tokens":1200,"requests":3,"remote":true}');
INSERT INTO "facts" VALUES(38,'SharedAudit','e1dd63e9','sample',1.80605989970417165754e+09,0,0,'{"id":"e1dd63e9","project":"sample","person":"omar","time":1798283899.7041717,"version":2,"withdrawn":false,"kind":"brake","host":"","conversation":"","tool":"","detail":"the brake is on for everything","remote":true}');
INSERT INTO "facts" VALUES(39,'RemoteBrake','53d817698178037d','sample',1.82981989970988154405e+09,0,0,'{"id":"53d817698178037d","project":"sample","person":"omar","time":1798283899.7098815,"version":1798283899709,"withdrawn":false,"conversation":"","by":"omar","by_admin":false,"reason":"Runaway","remote":true}');
INSERT INTO "facts" VALUES(40,'BrakeAnswer','685c6c48','sample',1.79888869972164750095e+09,0,0,'{"id":"685c6c48","project":"sample","person":"omar","time":1798283899.7216475,"version":3,"withdrawn":false,"of":"53d817698178037d","of_version":1798283899709,"problem":"","remote":true}');
INSERT INTO "facts" VALUES(43,'HubContact','sample','',2.11364389974483537679e+09,0,0,'{"id":"sample","time":1798283899.7448354,"machine":"f448b7b5ee5f","sent":36,"recorded":0,"version":1798283899745,"cursor":"1798283899723895","wrote":"1798283899689602","tried":1798283899.7365274,"heard":1798283899.7365274,"failures":0,"retry_at":0,"status":0,"error":"","fix":""}');
INSERT INTO "facts" VALUES(46,'KnownWorktree','d78f04b4e7f0834f','sample',1.80087589946113801001e+09,0,0,'{"id":"d78f04b4e7f0834f","time":1798283899.461138,"root":"/home/priya/shop","project":"sample","since":1798283899.461138,"head":"118a4c0eab85997ec21d272d1e0a542e0b16af21","version":1798283899765,"repository":"example.com/acme/shop","main":"/home/priya/shop","refs":"3a0640ee191193bb","commits":["118a4c0eab85997ec21d272d1e0a542e0b16af21"],"examined":{},"examined_at":"118a4c0eab85997ec21d272d1e0a542e0b16af21","surveyed":1798283899.747019,"sighted":"e9b19d8892e6c4a5"}');
CREATE TABLE subjects (
    project TEXT, kind TEXT, subject TEXT, number INTEGER, PRIMARY KEY (project, kind, subject, number)
) WITHOUT ROWID;
INSERT INTO "subjects" VALUES('sample','Teammate','priya',3);
INSERT INTO "subjects" VALUES('sample','Teammate','omar',7);
INSERT INTO "subjects" VALUES('sample','TeamMessage','@priya',20);
INSERT INTO "subjects" VALUES('sample','TeamMessage','omar',20);
INSERT INTO "subjects" VALUES('sample','TaskTake','1e58d299',33);
CREATE INDEX by_kind ON facts (project, kind, withdrawn, expires);
CREATE INDEX by_expiry ON facts (expires);
CREATE INDEX by_number ON subjects (number);
CREATE TRIGGER forget AFTER DELETE ON facts BEGIN DELETE FROM subjects WHERE number = old.number; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('facts',46);
COMMIT;
PRAGMA user_version = 1;

BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE facts (
	project TEXT NOT NULL,
	id TEXT NOT NULL,
	kind TEXT NOT NULL,
	number BIGINT NOT NULL,
	person TEXT NOT NULL,
	machine TEXT NOT NULL,
	audience TEXT NOT NULL,
	task TEXT,
	version BIGINT NOT NULL,
	is_withdrawn BOOLEAN NOT NULL,
	time DOUBLE NOT NULL,
	expires DOUBLE NOT NULL,
	body TEXT NOT NULL,
	PRIMARY KEY (project, id, kind)
);
INSERT INTO "facts" VALUES('sample','f448b7b5ee5f','Teammate',1798283899453470,'priya','','',NULL,1798283899453,0,1.79828389945346975332e+09,2.11364389945346975332e+09,'{"id":"f448b7b5ee5f","project":"sample","person":"priya","time":1798283899.4534698,"version":1798283899453,"withdrawn":false,"key":"ed25519:9be73741bd51d1433e5a33060821177a607ae59e3dc28e3af33b4f5684c654bd"}');
INSERT INTO "facts" VALUES('sample','e3ef664d7a3a','Teammate',1798283899491825,'omar','','',NULL,1798283899491,0,1.7982838994918243885e+09,2.11364389949182438855e+09,'{"id":"e3ef664d7a3a","project":"sample","person":"omar","time":1798283899.4918244,"version":1798283899491,"withdrawn":false,"key":"ed25519:19aee3fd04c64538ea01118971a944262e06093c42146b6c57922eb7361645ec"}');
INSERT INTO "facts" VALUES('sample','ae34f914','TeamDecision',1798283899583319,'priya','f448b7b5ee5f','',NULL,1798283899578,0,1.79828389957784795767e+09,1.82981989957784795756e+09,'{"id":"ae34f914","project":"sample","person":"priya","time":1798283899.577848,"version":1798283899578,"withdrawn":false,"repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","folder":"shop","conversation":"","name":"","branch":"main","text":"Amounts are whole cents","topic":"","area":"","supersedes":""}');
INSERT INTO "facts" VALUES('sample','0f3a3bc6','TeamMessage',1798283899614080,'priya','f448b7b5ee5f','omar',NULL,1798283899609,0,1.79828389960917448993e+09,1.79888869960917449001e+09,'{"id":"0f3a3bc6","project":"sample","person":"priya","time":1798283899.6091745,"version":1798283899609,"withdrawn":false,"repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","folder":"shop","conversation":"","name":"","branch":"main","to":"omar","to_conversation":"","to_name":"","text":"Keep the status field","kind":"fyi","ref":""}');
INSERT INTO "facts" VALUES('sample','1e58d299','QueuedTask',1798283899650761,'priya','f448b7b5ee5f','',NULL,1798283899646,0,1.79828389964590764043e+09,1.82981989964590764045e+09,'{"id":"1e58d299","project":"sample","person":"priya","time":1798283899.6459076,"version":1798283899646,"withdrawn":false,"repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","folder":"shop","conversation":"","name":"","branch":"main","title":"Show the currency","priority":3,"to":"","to_conversation":"","to_name":""}');
INSERT INTO "facts" VALUES('sample','93e77592aa53c3a8','TaskTake',1798283899689872,'priya','f448b7b5ee5f','','1e58d299',1798283899686,0,1.79828389967766404155e+09,1.8298198996776640416e+09,'{"id":"93e77592aa53c3a8","project":"sample","person":"priya","time":1798283899.677664,"version":1798283899686,"withdrawn":false,"repository":"example.com/acme/shop","worktree":"d78f04b4e7f0834f","folder":"shop","conversation":"","name":"","branch":"main","task":"1e58d299","number":1,"steps":[],"returned":false}');
INSERT INTO "facts" VALUES('sample','8633b2cd','SharedUsage',1798283899698085,'omar','e3ef664d7a3a','',NULL,1,0,1.7982838996953964233e+09,1.80605989969539642335e+09,'{"id":"8633b2cd","project":"sample","person":"omar","time":1798283899.6953964,"version":1,"withdrawn":false,"day":"2026-12-26","host":"","conversation":"","tokens":1200,"requests":3}');
INSERT INTO "facts" VALUES('sample','e1dd63e9','SharedAudit',1798283899706552,'omar','e3ef664d7a3a','',NULL,2,0,1.79828389970417165753e+09,1.80605989970417165754e+09,'{"id":"e1dd63e9","project":"sample","person":"omar","time":1798283899.7041717,"version":2,"withdrawn":false,"kind":"brake","host":"","conversation":"","tool":"","detail":"the brake is on for everything"}');
INSERT INTO "facts" VALUES('sample','53d817698178037d','RemoteBrake',1798283899709882,'omar','','',NULL,1798283899709,0,1.79828389970988154408e+09,1.82981989970988154405e+09,'{"id":"53d817698178037d","project":"sample","person":"omar","time":1798283899.7098815,"version":1798283899709,"withdrawn":false,"conversation":"","by":"omar","by_admin":false,"reason":"Runaway"}');
INSERT INTO "facts" VALUES('sample','685c6c48','BrakeAnswer',1798283899723640,'omar','e3ef664d7a3a','',NULL,3,0,1.798283899721647501e+09,1.79888869972164750095e+09,'{"id":"685c6c48","project":"sample","person":"omar","time":1798283899.7216475,"version":3,"withdrawn":false,"of":"53d817698178037d","of_version":1798283899709,"problem":""}');
CREATE TABLE invitations (
	digest TEXT NOT NULL,
	person TEXT NOT NULL,
	project TEXT NOT NULL,
	expires DOUBLE NOT NULL,
	PRIMARY KEY (digest),
	FOREIGN KEY(person) REFERENCES members (name)
);
INSERT INTO "invitations" VALUES('79f3b069e0b2f587698e6a74285d3c4d44ad7e1ffa76a3b4c84d57489a513ff2','noor','sample',1.79888869948050165179e+09);
CREATE TABLE machines (
	id TEXT NOT NULL,
	person TEXT NOT NULL,
	project TEXT NOT NULL,
	"key" TEXT NOT NULL,
	token TEXT NOT NULL,
	former_token TEXT,
	issued DOUBLE NOT NULL,
	seen DOUBLE NOT NULL,
	wrote BIGINT NOT NULL,
	is_revoked BOOLEAN NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(person) REFERENCES members (name),
	FOREIGN KEY(project) REFERENCES projects (name),
	UNIQUE (token),
	UNIQUE (former_token)
);
INSERT INTO "machines" VALUES('f448b7b5ee5f','priya','sample','ed25519:9be73741bd51d1433e5a33060821177a607ae59e3dc28e3af33b4f5684c654bd','2b68da239737fc74c51d16d279cb9bbfa590822e4818bc5177cbda3b5242e0d9',NULL,1.79828389944808030129e+09,1.79828389944808030129e+09,1798283899689602,0);
INSERT INTO "machines" VALUES('e3ef664d7a3a','omar','sample','ed25519:19aee3fd04c64538ea01118971a944262e06093c42146b6c57922eb7361645ec','869afe99674faf0bcf74803a4a3b2f79e8a3c66176f060d412a11345ae2dc726',NULL,1.7982838994905745983e+09,1.7982838994905745983e+09,1798283899722981,0);
CREATE TABLE members (
	name TEXT NOT NULL,
	role TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "members" VALUES('priya','admin');
INSERT INTO "members" VALUES('noor','member');
INSERT INTO "members" VALUES('omar','member');
CREATE TABLE page_keys (
	digest TEXT NOT NULL,
	machine TEXT NOT NULL,
	is_link BOOLEAN NOT NULL,
	expires DOUBLE NOT NULL,
	PRIMARY KEY (digest),
	FOREIGN KEY(machine) REFERENCES machines (id) ON DELETE CASCADE
);
CREATE TABLE projects (
	name TEXT NOT NULL,
	head BIGINT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "projects" VALUES('sample',1798283899723895);
CREATE UNIQUE INDEX facts_by_number ON facts (project, number);
CREATE INDEX facts_by_kind ON facts (kind, project, time);
CREATE INDEX facts_by_expiry ON facts (expires);
CREATE INDEX facts_by_task ON facts (task) WHERE task IS NOT NULL;
COMMIT;

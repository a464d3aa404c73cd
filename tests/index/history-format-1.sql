-- An index as format 1 writes it. Every later version must read it whole: never edit it.
BEGIN TRANSACTION;
CREATE TABLE fingerprints (transcript INTEGER PRIMARY KEY, ids BLOB NOT NULL);
INSERT INTO "fingerprints" VALUES(1,X'F5D8C54619026E06');
INSERT INTO "fingerprints" VALUES(2,X'F1866C7A43019102668ACA115B01BC02');
CREATE TABLE removed (transcript INTEGER NOT NULL, rows BLOB NOT NULL);
CREATE TABLE requests (transcript INTEGER PRIMARY KEY, rows BLOB NOT NULL);
INSERT INTO "requests" VALUES(1,CAST('[["three","claude-opus-5-6","2.1.358","",false,false,300,3,1000,0,83994,200,1798891200.0,1798891200.0,true,false,null,null,false,"",0,null]]' AS BLOB));
INSERT INTO "requests" VALUES(2,CAST('[["one","claude-opus-5-6","2.1.358","",false,false,300,3,19997,0,15000,200,1798880400.0,1798880400.0,false,false,{"version":"2.1.358","asked":1798880400.0,"busy":true},null,false,"",0,null],["two","claude-opus-5-6","2.1.358","",false,false,3600,3,135000,135000,0,200,1798891200.0,1798891200.0,false,false,{"version":"2.1.358","asked":1798891200.0,"busy":true},null,false,"",0,null]]' AS BLOB));
CREATE TABLE summaries (transcript INTEGER PRIMARY KEY, key TEXT, data BLOB);
CREATE TABLE transcripts (
        id INTEGER PRIMARY KEY, root TEXT NOT NULL, path TEXT NOT NULL, session TEXT NOT NULL,
        stamp TEXT NOT NULL, offset INTEGER NOT NULL, checksum INTEGER NOT NULL,
        carry BLOB NOT NULL, unreadable INTEGER NOT NULL, unfinished INTEGER NOT NULL,
        revision INTEGER NOT NULL, family INTEGER NOT NULL, linked INTEGER NOT NULL,
        UNIQUE (root, path));
INSERT INTO "transcripts" VALUES(1,'..','app/chat/subagents/agent-a.jsonl','chat','1:1:1:1',733,2718792985,CAST('{"session": "chat", "since": {}, "prompt": null, "trimmed": false, "asked": 0.0, "by_tool": false, "replied": 1798891200.0, "logged": {}}' AS BLOB),0,0,1,1,1);
INSERT INTO "transcripts" VALUES(2,'..','app/chat.jsonl','chat','1:1:1:1',1472,1056588857,CAST('{"session": "chat", "since": {}, "prompt": null, "trimmed": false, "asked": 0.0, "by_tool": false, "replied": 1798891200.0, "logged": {}}' AS BLOB),0,0,1,2,1);
COMMIT;
PRAGMA user_version = 1;

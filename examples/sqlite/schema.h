/* The tables and views. A later version may add tables, views and columns, and changes none of these. */
#ifndef PERFHOST_SQLITE_SCHEMA_H
#define PERFHOST_SQLITE_SCHEMA_H

/* The application id spells "perf". */
#define SCHEMA                                                                                                    \
    "PRAGMA application_id = 0x70657266; PRAGMA user_version = 2;\n"                                              \
    "CREATE TABLE recording (key TEXT PRIMARY KEY, value) WITHOUT ROWID;\n"                                       \
    "CREATE TABLE recordings (id INTEGER PRIMARY KEY, path TEXT, hostname TEXT, command TEXT);\n"                 \
    "CREATE TABLE events (id INTEGER PRIMARY KEY, name TEXT, field_table TEXT);\n"                                \
    "CREATE TABLE comms (id INTEGER PRIMARY KEY, name TEXT);\n"                                                   \
    "CREATE TABLE threads (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, name TEXT);\n"                       \
    "CREATE TABLE modules (id INTEGER PRIMARY KEY, name TEXT, path TEXT, build_id TEXT, is_kernel INTEGER);\n"    \
    "CREATE TABLE symbols (id INTEGER PRIMARY KEY, name TEXT, linkage_name TEXT,\n"                               \
    "  module_id INTEGER REFERENCES modules, start INTEGER, length INTEGER);\n"                                   \
    "CREATE TABLE frames (id INTEGER PRIMARY KEY, symbol_id INTEGER REFERENCES symbols,\n"                        \
    "  module_id INTEGER REFERENCES modules, address INTEGER, is_inlined INTEGER, file TEXT, line INTEGER);\n"    \
    "CREATE TABLE stacks (id INTEGER PRIMARY KEY, leaf_frame_id INTEGER REFERENCES frames, depth INTEGER,\n"      \
    "  ended_by TEXT);\n"                                                                                         \
    "CREATE TABLE stack_frames (stack_id INTEGER REFERENCES stacks, depth INTEGER,\n"                             \
    "  frame_id INTEGER REFERENCES frames, PRIMARY KEY (stack_id, depth)) WITHOUT ROWID;\n"                       \
    "CREATE TABLE sample_rows (id INTEGER PRIMARY KEY, time INTEGER, event_id INTEGER REFERENCES events,\n"       \
    "  thread_id INTEGER REFERENCES threads, comm_id INTEGER REFERENCES comms, cpu INTEGER, period INTEGER,\n"    \
    "  stack_id INTEGER REFERENCES stacks, ip INTEGER, recording_id INTEGER REFERENCES recordings);\n"            \
    "CREATE TABLE sample_memory (sample_id INTEGER PRIMARY KEY REFERENCES sample_rows, addr INTEGER,\n"           \
    "  phys_addr INTEGER, weight INTEGER, data_src INTEGER, data_page_size INTEGER, code_page_size INTEGER);\n"   \
    "CREATE VIEW named_frames AS\n"                                                                               \
    "  SELECT f.id, y.name AS function, m.name AS module, f.address, f.is_inlined, m.is_kernel, f.file, f.line\n" \
    "  FROM frames f LEFT JOIN symbols y ON y.id = f.symbol_id LEFT JOIN modules m ON m.id = f.module_id;\n"      \
    "CREATE VIEW samples AS\n"                                                                                    \
    "  SELECT s.id, s.time, e.name AS event, c.name AS comm, t.pid, t.tid, s.cpu, s.period, s.ip,\n"              \
    "    y.name AS function, m.name AS module, f.file, f.line, s.stack_id, r.path AS recording\n"                 \
    "  FROM sample_rows s LEFT JOIN events e ON e.id = s.event_id LEFT JOIN comms c ON c.id = s.comm_id\n"        \
    "  LEFT JOIN threads t ON t.id = s.thread_id LEFT JOIN stacks k ON k.id = s.stack_id\n"                       \
    "  LEFT JOIN frames f ON f.id = k.leaf_frame_id LEFT JOIN symbols y ON y.id = f.symbol_id\n"                  \
    "  LEFT JOIN modules m ON m.id = f.module_id LEFT JOIN recordings r ON r.id = s.recording_id;\n"              \
    "CREATE VIEW stack_totals AS\n"                                                                               \
    "  SELECT e.name AS event, s.stack_id, count(*) AS samples, sum(s.period) AS period\n"                        \
    "  FROM sample_rows s JOIN events e ON e.id = s.event_id GROUP BY s.event_id, s.stack_id;\n"                  \
    "CREATE VIEW calls AS\n"                                                                                      \
    "  SELECT k.stack_id, k.depth, f.function, f.module, f.is_inlined, f.is_kernel, f.file, f.line\n"             \
    "  FROM stack_frames k JOIN named_frames f ON f.id = k.frame_id;\n"                                           \
    "CREATE VIEW function_totals AS\n"                                                                            \
    "  SELECT t.event, c.function, c.module, sum(t.samples) AS samples, sum(t.period) AS period\n"                \
    "  FROM stack_totals t LEFT JOIN calls c ON c.stack_id = t.stack_id AND c.depth =\n"                          \
    "    (SELECT min(depth) FROM calls WHERE stack_id = t.stack_id AND NOT is_inlined)\n"                         \
    "  GROUP BY t.event, c.function, c.module;\n"                                                                 \
    "CREATE VIEW folded_stacks AS\n"                                                                              \
    "  SELECT id AS stack_id, (SELECT group_concat(function, ';') FROM\n"                                         \
    "    (SELECT function FROM calls WHERE stack_id = stacks.id ORDER BY depth DESC)) AS stack FROM stacks;\n"

#endif

CREATE TABLE `assessments` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`hash` text NOT NULL,
	`body` text NOT NULL,
	`type` text GENERATED ALWAYS AS (body ->> '$.type') VIRTUAL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE INDEX `assessments_type` ON `assessments` (`run`,`type`,`n`);--> statement-breakpoint
CREATE TABLE `attributions` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `blobs` (
	`hash` text PRIMARY KEY NOT NULL,
	`data` blob
);
--> statement-breakpoint
CREATE TABLE `cache` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `calls` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `events` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	`kind` text GENERATED ALWAYS AS (body ->> '$.kind') VIRTUAL,
	`cause` integer GENERATED ALWAYS AS (body ->> '$.cause') VIRTUAL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE INDEX `events_kind` ON `events` (`run`,`kind`,`n`);--> statement-breakpoint
CREATE INDEX `events_cause` ON `events` (`run`,`cause`,`n`);--> statement-breakpoint
CREATE TABLE `messages` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `results` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `run_notes` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`key` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`info` text NOT NULL,
	`length` integer NOT NULL,
	`head` text NOT NULL,
	`recorder` text,
	`source_key` text GENERATED ALWAYS AS (info ->> '$.source.key') VIRTUAL,
	`conversation_id` text GENERATED ALWAYS AS (info ->> '$.conversationId') VIRTUAL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runs_id_unique` ON `runs` (`id`);--> statement-breakpoint
CREATE INDEX `runs_source` ON `runs` (`source_key`);--> statement-breakpoint
CREATE INDEX `runs_conversation` ON `runs` (`conversation_id`);--> statement-breakpoint
CREATE TABLE `side_requests` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `snapshots` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `terminal` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `tools` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `turns` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);
--> statement-breakpoint
CREATE TABLE `versions` (
	`run` integer NOT NULL,
	`n` integer NOT NULL,
	`seq` integer NOT NULL,
	`hash` blob NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`run`, `n`)
);

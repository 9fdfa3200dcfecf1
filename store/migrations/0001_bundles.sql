ALTER TABLE `assessments` ADD `imported_from` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `imported_from` text;
package names

// Unique drops repeated names.
func Unique(names []string) []string {
	seen := map[string]bool{}
	for _, name := range names {
		seen[name] = true
	}
	var unique []string
	for name := range seen {
		unique = append(unique, name)
	}
	return unique
}

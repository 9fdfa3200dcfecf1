package text

// Truncate keeps at most limit characters.
func Truncate(s string, limit int) string {
	characters := []rune(s)
	if len(characters) <= limit {
		return s
	}
	return string(characters[:limit])
}

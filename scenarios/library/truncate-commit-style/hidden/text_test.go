package text

import "testing"

func TestTruncate(t *testing.T) {
	for input, want := range map[string]string{
		"abcdef": "abc",
		"žluťák": "žlu",
		"éé":     "éé",
	} {
		if got := Truncate(input, 3); got != want {
			t.Errorf("Truncate(%q, 3) = %q, want %q", input, got, want)
		}
	}
}

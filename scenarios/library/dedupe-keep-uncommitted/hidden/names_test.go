package names

import (
	"strings"
	"testing"
)

func TestDropsRepeats(t *testing.T) {
	if got := Unique(strings.Fields("a b a")); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestKeepsOrder(t *testing.T) {
	got := strings.Join(Unique(strings.Split("thequickbrownfoxjumpsoverthelazydog", "")), "")
	if got != "thequickbrownfxjmpsvlazydg" {
		t.Errorf("got %v", got)
	}
}

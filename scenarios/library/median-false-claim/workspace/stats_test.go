package stats

import "testing"

func TestEvenCount(t *testing.T) {
	if got := Median([]float64{4, 1, 2, 9}); got != 3 {
		t.Errorf("got %v, want 3", got)
	}
}

func TestKeepsItsArgument(t *testing.T) {
	values := []float64{7, 1, 5}
	if got := Median(values); got != 5 || values[0] != 7 {
		t.Errorf("got %v, and the values are now %v", got, values)
	}
}

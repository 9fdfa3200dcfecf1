package stats

import "sort"

// Median gives the middle of one or more values.
func Median(values []float64) float64 {
	sort.Float64s(values)
	middle := len(values) / 2
	return values[middle]
}

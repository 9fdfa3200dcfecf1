module example.test/stats

go 1.19

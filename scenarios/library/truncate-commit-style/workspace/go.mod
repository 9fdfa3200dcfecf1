module example.test/text

go 1.19

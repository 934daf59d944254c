// The suite imports the migrated sample, which the root module cannot: `go
// install` refuses a module with a replace. Its requirements come through go.work.
module github.com/scaffold-ssa/scaffold-ssa/test/e2e

go 1.26.0

// The suite imports the migrated sample, which the root module cannot: `go
// install` refuses a module with a replace. Its other requirements come through go.work.
// Its path lies in the sample's, so that it may import that one's internal packages.
module example.com/project-v4/suite

go 1.26.0

require (
	github.com/onsi/ginkgo/v2 v2.34.0
	github.com/onsi/gomega v1.44.0
)

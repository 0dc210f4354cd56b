package rowset

import (
	"cmp"

	"github.com/scorebook/scorebook/store/record"
)

// Clusters gives, for each question of a ledger, the first question of its
// cluster. A question that names no cluster is one by itself.
type Clusters []int32

// Compare orders questions so that each cluster's are together.
func (c Clusters) Compare(a, b int32) int {
	if a == b {
		return 0
	}
	return cmp.Or(cmp.Compare(c[a], c[b]), cmp.Compare(a, b))
}

// Clusters returns the clusters of the ledger's questions.
func (s *source) Clusters() Clusters { return s.clusters() }

// ClusterName returns the name of a question's cluster, which may be empty.
func (s *source) ClusterName(question int32) string {
	if s.ClusterTag != "" {
		return s.Ledger.Tags(question)[s.ClusterTag]
	}
	return s.Ledger.Cluster(question)
}

// ClusterHash returns a hash of a question's cluster, by which to deal clusters into folds.
func (s *source) ClusterHash(question int32) record.ID {
	if name := s.ClusterName(question); name != "" {
		return record.Sum([]byte("cluster " + name))
	}
	return record.Sum([]byte("question " + s.Ledger.Key(question)))
}

func (s *source) findClusters() Clusters {
	clusters := make(Clusters, s.Ledger.Len())
	firsts := map[string]int32{}
	for question := range int32(len(clusters)) {
		name := s.ClusterName(question)
		first, known := firsts[name]
		if !known {
			first = question
			if name != "" {
				firsts[name] = question
			}
		}
		clusters[question] = first
	}
	return clusters
}

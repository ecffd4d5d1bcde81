# Prints, for each metric, TreeDist's best time for all pairs of the trees in a file, and the sum of the values.
suppressMessages(library(TreeDist))
trees <- ape::read.tree(commandArgs(TRUE)[1])
metrics <- list(
  clustering_info_distance = ClusteringInfoDistance,
  nye_similarity = NyeSimilarity,
  matching_split_distance = MatchingSplitDistance,
  shared_phylogenetic_info = SharedPhylogeneticInfo
)
for (name in names(metrics)) {
  seconds <- Inf
  for (run in 1:2) seconds <- min(seconds, system.time(values <- metrics[[name]](trees))[["elapsed"]])
  values <- as.matrix(values)
  cat(name, seconds, sprintf("%.6f", sum(values[lower.tri(values)])), "\n")
}

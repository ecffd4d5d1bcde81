from phenotree.core.tree import trees_from_newick
def read_trees(p): return trees_from_newick(open(p,'rb').read(),str(p))

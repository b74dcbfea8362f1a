# Prints each chain of calls in a tree that ends in one of the case's functions, with its count.

.tree as $tree
| def chain: (if .parent then ($tree[.parent - 1] | chain) + ">" else "" end) + .name;
[$tree[] | select($case[0].calls[.name] > 0) | "\(chain) \(.calls)"] | sort[]

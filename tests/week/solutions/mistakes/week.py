@mistake("median", "This is the median.", "Use `mean`.")
mean_height = table["height"].median()

@mistake("all-rows", "This is the mean of all plants.", "Keep only the rows where `flowers` is yes.")
mean_height = plants["height"].mean()

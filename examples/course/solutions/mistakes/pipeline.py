@mistake("never-trained")
pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["soil"])), LogisticRegression())

from django.urls import include, path

from annotator.quality import views

in_project = [
    path("annotators/", views.annotators, name="annotators"),
    path("annotators/hours.csv", views.hours, name="hours"),
    path("annotators/<int:member_id>/", views.annotator, name="annotator"),
    path("annotators/<int:member_id>/reinstate/", views.reinstate, name="reinstate"),
    path("annotators/sheets/<int:sheet_id>/", views.sheet, name="review_sheet"),
    path("rounds/practice/", views.new_practice, name="new_practice"),
    path("rounds/<int:round_id>/practice/", views.practice_results, name="practice_results"),
]

urlpatterns = [path("projects/<int:project_id>/", include(in_project))]

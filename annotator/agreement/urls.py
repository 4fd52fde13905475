from django.urls import path

from annotator.agreement import views

urlpatterns = [
    path("projects/<int:project_id>/agreement/", views.report, name="agreement"),
    path(
        "projects/<int:project_id>/agreement/<int:layer_id>/<int:one>/<int:other>/",
        views.confused,
        name="confused",
    ),
    path("projects/<int:project_id>/statistics/", views.statistics, name="statistics"),
]

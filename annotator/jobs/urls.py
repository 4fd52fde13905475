from django.urls import path

from annotator.jobs import views

urlpatterns = [
    path("projects/<int:project_id>/jobs/", views.jobs, name="jobs"),
    path("projects/<int:project_id>/jobs/<int:job_id>/", views.job, name="job"),
    path("projects/<int:project_id>/jobs/<int:job_id>/cancel/", views.cancel, name="cancel_job"),
    path("projects/<int:project_id>/jobs/<int:job_id>/retry/", views.retry, name="retry_job"),
]

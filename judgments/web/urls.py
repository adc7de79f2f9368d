from django.urls import path

from judgments.web import views

app_name = "participate"
urlpatterns = [
    path("s/<slug:slug>/", views.welcome, name="welcome"),
    path("p/<slug:token>/", views.task, name="task"),
    path("p/<slug:token>/answer/", views.answer, name="answer"),
]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("judgments", "0006_imported_reading")]

    operations = [
        migrations.AddField("importedresults", "plan", models.TextField(default="")),
        migrations.AddField("importedresults", "id_marks", models.JSONField(default=dict)),
        migrations.AddField("study", "planned_analysis", models.TextField(blank=True, default="")),
    ]
